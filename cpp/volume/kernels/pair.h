// A brick of two labels. Its shares add up to one and its transition is the gradient of the second,
// so it keeps that share alone, and one multiplier p that stays in the pair's Wulff shape.
#pragma once

#include "volume/kernels/brick.h"

namespace streetform {
namespace {

// Seen as a brick like the others, the first label's p is zero and each label costs its excess.
template <>
struct Brick<2> : BrickView {
  using PerAxis = Vec[2][3];
  static constexpr Rows kRows = rows_for(2);

  SF_INLINE int n() const { return 2; }
  SF_INLINE float* cost() const { return row(kRows.cost); }
  SF_INLINE float* x() const { return row(kRows.x); }
  SF_INLINE float* ahead() const { return row(kRows.x + 1); }
  SF_INLINE float* p(int k) const { return row(kRows.p + k); }
  // For a polytope, which can lean along an edge that leaves the grid: p before those are cleared.
  SF_INLINE float* mu(int, int k) const { return row(kRows.count + k); }

  SF_INLINE void load_multipliers(int at, PerAxis& ps, PerAxis& qs) const {
    for (int k = 0; k < 3; ++k) ps[0][k] = qs[0][k] = qs[1][k] = Vec{}, ps[1][k] = load(p(k) + at);
  }

  // The Lagrangian's derivative by the second share.
  SF_INLINE Vec slope(int at) const {
    Vec total = load(cost() + at);
    for (int k = 0; k < 3; ++k) {
      const auto beyond = [&](int from) {
        return load(slots[1].previous_p[k] + from) - load(slots[0].previous_p[k] + from);
      };
      total += load_previous(p(k), beyond, k, at) - load(p(k) + at);
    }
    return total;
  }

  // Up to a sum that is the same for both labels.
  SF_INLINE Vec slope(int i, int at) const {
    const Vec first = positive(-load(cost() + at));
    return i ? first + slope(at) : first;
  }
};

SF_INLINE Vec primal_step(const Brick<2>& brick, float scale) {
  const float step = 1 / (12 * scale);
  Vec moved{};
#pragma GCC unroll 4
  for (int at = 0; at < kVoxels; at += kLanes) {
    const Vec x = load(brick.x() + at);
    const Vec before = x + (kRelaxation - 1) * (load(brick.ahead() + at) - x);
    const Vec after = min(positive(before - step * brick.slope(at)), splat(1));
    const Vec change = after - before;
    store(brick.x() + at, after), store(brick.ahead() + at, after + change);
    moved += change * change;
  }
  return 2 * moved;
}

SF_INLINE Vec dual_step(const Brick<2>& brick, const CostTable& table, float scale) {
  const PairCost cost = between(brick, table, 0, 1);
  const bool has_mu = cost.polytope.face_count;
  Vec moved{};
#pragma GCC unroll 4
  for (int at = 0; at < kVoxels; at += kLanes) {
    Vec before[3], after[3];
    for (int k = 0; k < 3; ++k) {
      before[k] = load((has_mu ? brick.mu(0, k) : brick.p(k)) + at);
      after[k] = before[k] + scale * gradient(brick, brick.ahead(), 1, k, at, kVoxels);
    }
    project_on_shape(cost, after);
    for (int k = 0; k < 3; ++k) {
      const Vec change = after[k] - before[k], p = before[k] + kRelaxation * change;
      if (has_mu) store(brick.mu(0, k) + at, p);
      store(brick.p(k) + at, masked(p, brick.edges[k], at));
      moved += change * change;
    }
  }
  return moved * (0.25f / (scale * scale));
}

inline double feasible_energy(const Brick<2>& brick, const CostTable& table, float) {
  const PairCost& cost = between(brick, table, 0, 1);
  double total = 0;
  for (int at = 0; at < kVoxels; at += kLanes) {
    Vec y[3];
    for (int k = 0; k < 3; ++k) y[k] = gradient(brick, brick.x(), 1, k, at);
    const Vec x = load(brick.x() + at), excess = load(brick.cost() + at);
    const Vec data = x * positive(excess) + (1 - x) * positive(-excess);
    total += sum(masked(data + surface_cost(cost, y), brick.inside, at));
  }
  return total;
}

}  // namespace
}  // namespace streetform
