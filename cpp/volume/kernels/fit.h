// The inner loops that fit a mesh to the measurements.
#pragma once

#include "volume/kernels/lanes.h"

namespace streetform {
namespace {

constexpr float kAlongNormal = 0.15f;  // weight of a squared distance there; noise lies that way
constexpr float kBehind = -0.3f;       // the cosine below which a sensor saw the other side
constexpr float kOtherSide = 0.05f;    // weight of the far side of a pole or a thin wall
constexpr float kLeastVariance = 0.04f;
constexpr float kHalfSupport = 0.3f;  // the weight of measurements that gives half the stiffness
constexpr float kWitnessRadius = 3;
constexpr float kFarthestMove = 1.05f;

struct Symmetric {
  Vec m[6];

  // The inverse, times `determinant`.
  SF_INLINE Symmetric adjugate(Vec& determinant) const {
    Symmetric a;
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3, k = (i + 2) % 3;
      a.m[i] = m[j] * m[k] - m[3 + j] * m[3 + j];
      a.m[3 + i] = m[3 + j] * m[3 + k] - m[3 + i] * m[k];
    }
    determinant = m[0] * a.m[0] + m[3] * a.m[3] + m[5] * a.m[5];
    return a;
  }

  SF_INLINE Symmetric squared() const {
    Symmetric s;
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3, k = (i + 2) % 3;
      s.m[i] = m[i] * m[i] + m[3 + i] * m[3 + i] + m[3 + k] * m[3 + k];
      s.m[3 + i] = m[3 + i] * (m[i] + m[j]) + m[3 + j] * m[3 + k];
    }
    return s;
  }

  // Row i of the product with v.
  SF_INLINE Vec times(const Vec (&v)[3], int i) const {
    return m[i] * v[i] + m[3 + i] * v[(i + 1) % 3] + m[3 + (i + 2) % 3] * v[(i + 2) % 3];
  }
};

// Like a Gaussian, without the exponential: (1 - d^2 / radius^2)^8.
SF_INLINE Vec falloff(Vec distance2, float radius) {
  Vec value = positive(1 - distance2 * (1 / (radius * radius)));
  value *= value, value *= value;
  return value * value;
}

// Some vertices of a batch, and the samples near them.
struct Vertices {
  Batch& batch;
  const int at;
  const Nearby *nearby, *end;
  Vec position[3], normal[3];

  Vertices(Batch& all, int first, const Nearby* samples, int count)
      : batch(all), at(first), nearby(samples), end(samples + count) {
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3, k = (i + 2) % 3;
      position[i] = get(batch.position[i]);
      normal[i] = get(batch.across[0][j]) * get(batch.across[1][k]) -
                  get(batch.across[0][k]) * get(batch.across[1][j]);
    }
    const Vec scale = 1 / sqrt(dot(normal, normal) + 1e-12f);
    for (Vec& value : normal) value *= scale;
  }

  SF_INLINE Vec get(const Batch::Column& column) const { return load(column + at); }
  SF_INLINE void put(Batch::Column& column, Vec value) const { store(column + at, value); }

  // Calls visit(sample, the way to it, that way's squared length, whether it saw the other side).
  template <class Visit>
  SF_INLINE void for_nearby(Visit visit) const {
    for (const Nearby* near = nearby; near < end; ++near) {
      const Sample& sample = *near->sample;
      const Vec way[3] = {near->mean[0] - position[0], near->mean[1] - position[1],
                          near->mean[2] - position[2]};
      const Vec distance2 = dot(way, way);
      visit(sample, way, distance2 < kSampleReach * kSampleReach ? distance2 : splat(1e3f),
            dot(sample.view, normal) < kBehind * sample.frames);
    }
  }
};

// The pull is stiff across the directions in which the points are thin: onto a plane, a pole's
// axis or the middle of a clump. Along a plane the vertex slides freely.
SF_INLINE void balance(const Vertices& some, float radius) {
  Vec support{}, mass = splat(1e-20f), mean[3] = {};
  Symmetric spread{};
  some.for_nearby([&](const Sample& sample, const Vec(&way)[3], Vec distance2, Ints behind) {
    const Vec height = dot(way, some.normal);
    Vec weight = falloff(distance2 - (1 - kAlongNormal) * height * height, radius);
    weight = behind ? kOtherSide * weight : weight;
    support += weight, mass += weight *= sample.weight;
    for (int i = 0; i < 3; ++i) {
      mean[i] += weight * way[i];
      spread.m[i] += weight * (way[i] * way[i] + sample.covariance[i]);
      spread.m[3 + i] += weight * (way[i] * way[(i + 1) % 3] + sample.covariance[3 + i]);
    }
  });
  const Vec share = 1 / mass;
  for (Vec& value : mean) value *= share;
  for (int i = 0; i < 3; ++i) {
    spread.m[i] = spread.m[i] * share - mean[i] * mean[i] + kLeastVariance;
    spread.m[3 + i] = spread.m[3 + i] * share - mean[i] * mean[(i + 1) % 3];
  }
  Batch& batch = some.batch;
  Vec determinant, force[3];
  Symmetric pull = spread.adjugate(determinant).squared();
  const Vec scale = some.get(batch.stiffness) * support /
                    ((support + kHalfSupport) * (pull.m[0] + pull.m[1] + pull.m[2]));
  for (Vec& value : pull.m) value *= scale;
  for (int i = 0; i < 3; ++i) mean[i] += some.get(batch.move[i]);
  for (int i = 0; i < 3; ++i) force[i] = some.get(batch.force[i]) + pull.times(mean, i);
  for (int i = 0; i < 3; ++i) pull.m[i] += 1;
  Symmetric blend = pull.adjugate(determinant);
  determinant = 1 / determinant;
  for (int i = 0; i < 6; ++i) blend.m[i] *= determinant;
  for (int i = 0; i < 9; ++i) {
    const Vec value = Balances::kUnit * (i < 6 ? blend.m[i] : blend.times(force, i - 6));
    // A NaN, from a damaged model, ends at one of the limits.
    const Ints whole = __builtin_convertvector(min(max(value, splat(-32767)), splat(32767)), Ints);
    __builtin_memcpy(batch.balance[i] + some.at, &whole, sizeof whole);
  }
}

SF_INLINE void sum_witnesses(const Vertices& some) {
  Batch& batch = some.batch;
  const Vec label = some.get(batch.label);
  Vec facing{}, votes{}, agreeing{}, color[3] = {}, colored{};
  some.for_nearby([&](const Sample& sample, const Vec(&)[3], Vec distance2, Ints behind) {
    Vec weight = falloff(distance2, kWitnessRadius), all{}, own{};
    for (int slot = 0; slot < Sample::kVotes; ++slot) {
      all += sample.votes[slot];
      own = label == sample.voted[slot] ? own + sample.votes[slot] : own;
    }
    votes += weight * all, agreeing += weight * own;
    weight = behind ? Vec{} : weight;
    facing += weight * sample.frames;
    const Vec sharp = weight * weight * weight;
    for (int k = 0; k < 3; ++k) color[k] += sharp * sample.color[k];
    colored += sharp * sample.colored;
  });
  some.put(batch.facing, facing), some.put(batch.colored, colored);
  some.put(batch.votes, votes), some.put(batch.agreeing, agreeing);
  for (int k = 0; k < 3; ++k) some.put(batch.color[k], color[k]);
}

uint64_t near_box(const float* xs, int64_t stride, int count, Quad low, Quad high) {
  uint64_t near = 0;
  for (int at = 0; at < count; at += kLanes) {
    Vec way[3];
    for (int k = 0; k < 3; ++k) {
      const Vec point = load(xs + k * stride + at);
      way[k] = point - min(max(point, splat(low[k])), splat(high[k]));
    }
    near |= lanes_above(splat(kSampleReach * kSampleReach), dot(way, way)) << at;
  }
  return near & ~uint64_t{0} >> (64 - count);
}

void weigh(Batch& batch, int size, const Nearby* nearby, int count, float radius, bool witness) {
  for (int at = 0; at < size; at += kLanes) {
    const Vertices some(batch, at, nearby, count);
    balance(some, radius);
    if (witness) sum_witnesses(some);
  }
}

// Here a vector holds whole Quads, one for each of some vertices in a row.
constexpr int kQuads = kLanes / 4;

template <class QuadOf>
SF_INLINE Vec joined(int v, QuadOf quad_of) {
#if defined(__AVX2__)
  const __m256 low = _mm256_set_m128(quad_of(v + 1), quad_of(v));
#if defined(__AVX512F__)
  return _mm512_insertf32x8(_mm512_castps256_ps512(low),
                            _mm256_set_m128(quad_of(v + 3), quad_of(v + 2)), 1);
#else
  return low;
#endif
#else
  return quad_of(v);
#endif
}

// Each Quad's x, y and z, moved down by so many places.
SF_INLINE Vec turned(Vec v, int places) {
  const Ints lane = lane_index(), k = lane & 3;
  return shuffled(v, v, k == 3 ? lane : lane - k + (k + places) % 3);
}

void relax(const Ring* rings, const Balances* balances, const Quad* now, Quad* before, int begin,
           int end, Stencil stencil) {
  for (int v = begin; v < end; v += kQuads) {
    const Vec around = joined(v, [&](int one) {
      const auto& [a, b, c, d] = rings[one].around;
      return (now[a] + now[b]) + (now[c] + now[d]);
    });
    float* result = reinterpret_cast<float*>(before + v);
    Vec move =
        stencil.neighbours * around + stencil.now * load(reinterpret_cast<const float*>(now + v));
    if (balances) {
      move += stencil.before * load(result);
      const auto part = [&](int which) {
        return load(balances[v / Balances::kSize].parts[which][v % Balances::kSize]);
      };
      const Vec across = part(1);
      move = (part(0) * move + across * turned(move, 1) + turned(across * move, 2) + part(2)) *
             (1 / Balances::kUnit);
      const Vec squares = move * move, length2 = squares + turned(squares, 1) + turned(squares, 2);
      move *= min(splat(1), kFarthestMove * rough_inverse_sqrt(length2 + 1e-3f));
    }
    store(result, move);
  }
}

}  // namespace
}  // namespace streetform
