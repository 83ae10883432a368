#include "volume/mesh/fitting.h"

#include <numbers>

#include "common/parallel.h"

namespace streetform {
namespace {

// Each round finds the measurements within its radius of each vertex, in voxels, then relaxes the
// mesh towards them.
struct Round {
  float radius;
  int sweeps;
};
constexpr Round kRounds[] = {{2.0f, 8}, {1.7f, 6}};
constexpr int kCurvatureSweeps = 6;

// Momentum carries a pull further in few sweeps. A vertex counts as its own fifth neighbour, or a
// chequered pattern would never die out.
constexpr float kMomentum = 0.6f, kEach = (1 + kMomentum) / 5;
// Stiffnesses.
constexpr float kToNeighbours = 4 * kEach;
constexpr float kToMeasurements = 35 * kToNeighbours, kToStart = 0.004f * kToNeighbours;

constexpr int kGrain = 4096;

// Each vertex is kept as a move from its start, so that no precision is lost far from the origin.
class Relaxation {
 public:
  explicit Relaxation(const Boundary& boundary)
      : boundary_(boundary),
        count_(int(boundary.rings.size())),
        moves_(count_),
        earlier_(count_),
        forces_(count_),
        balances_(count_ / Balances::kSize) {
    // The way to the neighbours' mean has a rough part, from the voxels' steps, and a smooth part,
    // from the shape's curvature. Following the second would shrink the shape.
    parallel_for(count_, kGrain, [&](int v) {
      Quad sum{};
      if (v < std::ssize(boundary.vertices))
        for (const int other : boundary.rings[v].around) sum += start_offset(v, other);
      moves_[v] = forces_[v] = kEach * sum;
    });
    // These steps make a Chebyshev polynomial of the fourth kind, which smooths as n^2 / 3 plain
    // sweeps do.
    for (int i = 1; i <= kCurvatureSweeps; ++i) {
      const float step = 1 / (1 - std::cos(2 * std::numbers::pi * i / (2 * kCurvatureSweeps + 1)));
      sweep(nullptr, {step / 4, 1 - step, 0});
    }
    parallel_for(count_, kGrain, [&](int v) {
      const Quad force = Balances::kUnit * (forces_[v] -= moves_[v]);
      set_part(v, 0, Balances::kUnit, Balances::kUnit, Balances::kUnit);
      set_part(v, 1, 0, 0, 0), set_part(v, 2, force[0], force[1], force[2]);
      moves_[v] = earlier_[v] = Quad{};
    });
  }

  Quad position(int v) const { return start_of(boundary_.vertices[v]) + moves_[v]; }

  // Puts a vertex in a batch.
  void describe(int v, Batch& batch, int lane) const {
    const auto& [a, b, c, d] = boundary_.rings[v].around;
    const Quad here = position(v);
    const Quad across[2] = {start_offset(c, a) + moves_[a] - moves_[c],
                            start_offset(d, b) + moves_[b] - moves_[d]};
    for (int k = 0; k < 3; ++k) {
      batch.position[k][lane] = here[k], batch.move[k][lane] = moves_[v][k];
      batch.across[0][k][lane] = across[0][k], batch.across[1][k][lane] = across[1][k];
      batch.force[k][lane] = forces_[v][k];
    }
  }

  void take_balance(int v, const Batch& batch, int lane) {
    for (int part = 0; part < 3; ++part) {
      const auto* rows = batch.balance + 3 * part;
      set_part(v, part, rows[0][lane], rows[1][lane], rows[2][lane]);
    }
  }

  void relax(int sweeps) {
    for (int i = 0; i < sweeps; ++i) {
      const float momentum = i == 0 ? 0 : kMomentum;
      sweep(balances_.data(), {kEach, kEach - kToStart - kMomentum + momentum, -momentum});
    }
  }

  Buffer<Quad> moves() && { return std::move(moves_); }

 private:
  Quad start_offset(int from, int to) const {
    using Halves = uint16_t __attribute__((vector_size(16)));
    using Wholes = int32_t __attribute__((vector_size(16)));
    using Words = uint64_t __attribute__((vector_size(16)));
    const auto twice = [&](int v) {
      return Halves(Words{std::bit_cast<uint64_t>(boundary_.vertices[v]), 0});
    };
    const Halves way = twice(to) - twice(from);
    // In the high half of a whole number, each keeps its sign.
    const Wholes raised = Wholes(SF_PICK(Halves{}, way, 0, 8, 1, 9, 2, 10, 3, 11));
    return __builtin_convertvector(raised, Quad) * Quad{0x1p-17f, 0x1p-17f, 0x1p-17f, 0};
  }

  void set_part(unsigned v, int part, int x, int y, int z) {
    int16_t* to = balances_[v / Balances::kSize].parts[part][v % Balances::kSize];
    to[0] = int16_t(x), to[1] = int16_t(y), to[2] = int16_t(z), to[3] = 0;
  }

  void sweep(const Balances* balances, Stencil stencil) {
    parallel_for((count_ + kGrain - 1) / kGrain, 1, [&](int run) {
      kernels().relax(boundary_.rings.data(), balances, moves_.data(), earlier_.data(),
                      run * kGrain, std::min((run + 1) * kGrain, count_), stencil);
    });
    moves_.swap(earlier_);
  }

  const Boundary& boundary_;
  const int count_;
  Buffer<Quad> moves_, earlier_, forces_;
  Buffer<Balances> balances_;
};

}  // namespace

Buffer<Quad> fit(const Boundary& boundary, const Samples& samples, const Buffer<uint8_t>& labels,
                 const Buffer<uint8_t>& visible, const Listener& hear) {
  Relaxation mesh(boundary);
  std::vector<uint16_t> pulled(boundary.patches.size());  // the batches that have met a sample
  for (const Round& round : kRounds) {
    parallel_for(boundary.patches.size(), 64, [&](int patch) {
      const auto [brick, begin, end] = boundary.patches[patch];
      if (!samples.any_near(brick)) return;
      const Samples::Around around = samples.around(brick);
      Batch batch{};
      for (int first = begin, number = 0; first < end; first += Batch::kSize, ++number) {
        const int size = std::min(Batch::kSize, end - first);
        Quad low = Quad{} + INFINITY, high = -low;
        for (int v = first; v < first + size; ++v) {
          const Quad position = mesh.position(v);
          low = low < position ? low : position, high = high > position ? high : position;
        }
        Nearby nearby[Samples::kMostGathered];
        const int count = samples.gather(around, low, high, nearby);
        if (!count && !has(pulled[patch], number)) continue;
        pulled[patch] |= bit(number);
        for (int lane = 0; lane < size; ++lane) {
          mesh.describe(first + lane, batch, lane);
          batch.label[lane] = labels[first + lane];
          batch.stiffness[lane] = visible[first + lane] * kToMeasurements;
        }
        const bool is_last = &round + 1 == std::end(kRounds);
        kernels().weigh(batch, size, nearby, count, round.radius, is_last);
        for (int lane = 0; lane < size; ++lane) mesh.take_balance(first + lane, batch, lane);
        if (is_last && count) hear(first, size, batch);
      }
    });
    mesh.relax(round.sweeps);
  }
  return std::move(mesh).moves();
}

}  // namespace streetform
