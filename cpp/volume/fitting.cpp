#include "volume/fitting.h"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <numeric>
#include <span>

#include "volume/parallel.h"
#include "volume/tune.h"

namespace streetform {
namespace {

float kRadius, kRadius2, kNoise, kPull, kReach, kSpring, kSwell, kSharp, kSeen, kBack, kCount, kStretch;

Vector3f outward(const Crossing& crossing) { return (crossing.outer - crossing.inner).cast<float>(); }
Vector3f start_of(const Crossing& crossing) { return (outward(crossing).array() + 1) / 2; }

// The triangles around each vertex, as the two other corners of each.
class Fans {
 public:
  explicit Fans(const Boundary& boundary)
      : first_(boundary.vertices.size() + 1), rims_(3 * boundary.faces.size()) {
    for (const auto& face : boundary.faces)
      for (const int vertex : face) ++first_[vertex];
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (const auto& face : boundary.faces)
      for (int i = 0; i < 3; ++i) rims_[--first_[face[i]]] = {face[(i + 1) % 3], face[(i + 2) % 3]};
  }

  std::span<const std::array<int, 2>> operator[](int vertex) const {
    return {rims_.data() + first_[vertex], rims_.data() + first_[vertex + 1]};
  }

 private:
  std::vector<int> first_;
  std::vector<std::array<int, 2>> rims_;
};

// A vertex's wish to be at `target`: the cost (v - target)' stiffness (v - target).
struct Pull {
  Matrix3f stiffness = Matrix3f::Zero();
  Vector3f target = Vector3f::Zero();
};

Pull pull_of(const Measurements& measurements, const Coord& origin, const FittedVertex& vertex, float radius) {
  Moments around;
  float support = 0;
  for_nearby(measurements, origin, vertex.position,
             [&](const Measurement& cell, const Vector3f& corner, const Vector3f& mean) {
               const Vector3f offset = mean - vertex.position;
               const float height = offset.dot(vertex.normal);
               float weight = falloff(offset.squaredNorm() - kStretch * height * height, radius);
               if (weight <= 0) return;
               if (cell.view.dot(vertex.normal) < -0.2f * cell.frames) weight *= kBack;
               support += weight;
               around.add(cell.points, corner, kCount == 1 ? weight : weight * std::pow(cell.points.weight, kCount - 1));
             });
  if (support < 1e-6f) return {};
  const Matrix3f spread = around.covariance();
  Matrix3f stiffness = (spread + kNoise * Matrix3f::Identity()).inverse();
  if (kSharp > 0) stiffness = stiffness * stiffness;
  stiffness /= stiffness.trace();
  const float flat = vertex.normal.dot(stiffness * vertex.normal);
  const float thickness = std::sqrt(std::max(0.f, vertex.normal.dot(spread * vertex.normal)));
  const float roundness = 1 - stiffness.squaredNorm();
  return {kPull * support / (support + kSeen) * stiffness,
          around.mean() + (kSwell * roundness * thickness + 0*flat) * vertex.normal};
}

}  // namespace

std::vector<FittedVertex> fit(const Boundary& boundary, const std::vector<uint8_t>& visible,
                              const Measurements& measurements) {
  kRadius = tune("RAD", 2.6), kRadius2 = tune("RAD2", 2.0), kNoise = tune("NOISE", 0.01), kPull = tune("PULL", 8), kReach = tune("MOVE", 1.0), kSpring = tune("SPRING", 0.01), kSwell = tune("SWELL", 1), kSharp = tune("SHARP", 1), kSeen = tune("SEEN", 0.1), kBack = tune("BACK", 0.3), kCount = tune("COUNT", 1), kStretch = tune("STRETCH", 0.5);
  const std::vector<Crossing>& crossings = boundary.vertices;
  const int count = int(crossings.size());
  const Fans fans(boundary);
  // Everything is relative to a vertex's start, so that no precision is lost far from the origin.
  const auto start_offset = [&](int from, int to) -> Vector3f {
    const Crossing &a = crossings[from], &b = crossings[to];
    return ((b.inner - a.inner) + (b.outer - a.outer)).cast<float>() / 2;
  };
  std::vector<Vector3f> moves(count, Vector3f::Zero()), next(count);
  std::vector<FittedVertex> fitted(count);
  const auto update_vertices = [&] {
    parallel_for(count, 4096, [&](int v) {
      Vector3f normal = 1e-3f * outward(crossings[v]);
      for (const auto& [a, b] : fans[v])
        normal += (start_offset(v, a) + moves[a] - moves[v]).cross(start_offset(v, b) + moves[b] - moves[v]);
      fitted[v] = {start_of(crossings[v]) + moves[v], normal.normalized()};
    });
  };

  // move = blend * (the sum of the neighbours' moves) + constant
  struct Update {
    Matrix3f blend;
    Vector3f constant;
  };
  std::vector<Update> updates(count);
  const int rounds = tune("ROUNDS", 2), sweeps = tune("SWEEPS", 12);
  for (int round = 0; round < rounds; ++round) {
    update_vertices();
    parallel_for(count, 1024, [&](int v) {
      const Pull pull = visible[v] ? pull_of(measurements, crossings[v].inner, fitted[v], round ? kRadius2 : kRadius) : Pull{};
      Vector3f centre = Vector3f::Zero();
      for (const auto& [a, b] : fans[v]) centre += start_offset(v, a);
      const float share = 1.f / fans[v].size();
      const Matrix3f inverse = (pull.stiffness + (1 + kSpring) * Matrix3f::Identity()).inverse();
      updates[v] = {share * inverse, inverse * (share * centre + pull.stiffness * (pull.target - start_of(crossings[v])))};
    });
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      parallel_for(count, 4096, [&](int v) {
        Vector3f sum = Vector3f::Zero();
        for (const auto& [a, b] : fans[v]) sum += moves[a];
        const Vector3f move = updates[v].blend * sum + updates[v].constant;
        const float length2 = move.squaredNorm();
        next[v] = length2 > kReach * kReach ? Vector3f(kReach / std::sqrt(length2) * move) : move;
      });
      moves.swap(next);
    }
  }
  update_vertices();
  return fitted;
}

}  // namespace streetform
