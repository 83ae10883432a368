// A brick's variables in lanes. N is its label count, or 0 where that is known only at run time.
#pragma once

#include "volume/kernels/wulff.h"

namespace streetform {
namespace {

constexpr float kRelaxation = 1.85f;

SF_INLINE const PairCost& between(const BrickView& brick, const CostTable& table, int i, int j) {
  return table.pairs[brick.slots[i].label * table.labels + brick.slots[j].label];
}

// Label i's share one voxel further along axis k. `row` is its x, or with an `offset` of one row,
// its `ahead`.
SF_INLINE Vec next_share(const BrickView& brick, const float* row, int i, int k, int at,
                         int offset = 0) {
  const Slot& slot = brick.slots[i];
  const auto beyond = [&](int from) {
    return slot.next_base[k] + slot.next_sign[k] * load(slot.next_x[k] + offset + from);
  };
  return load_next(row, beyond, k, at);
}

SF_INLINE Vec gradient(const BrickView& brick, const float* row, int i, int k, int at,
                       int offset = 0) {
  return masked(next_share(brick, row, i, k, at, offset) - load(row + at), brick.edges[k], at);
}

template <int N>
struct Brick : BrickView {
  static constexpr int kRoom = N ? N : kMaxLabels;
  using PerAxis = Vec[kRoom][3];

  SF_INLINE int n() const { return N ? N : labels; }
  SF_INLINE float* cost(int i) const { return row(rows_for(n()).cost + i); }
  SF_INLINE float* x(int i) const { return row(rows_for(n()).x + 2 * i); }
  SF_INLINE float* ahead(int i) const { return x(i) + kVoxels; }
  SF_INLINE float* p(int i, int k) const { return row(rows_for(n()).p + 3 * i + k); }
  SF_INLINE float* q(int i, int k) const { return row(rows_for(n()).q + 3 * i + k); }
  SF_INLINE float* y(int pair, int k) const { return row(rows_for(n()).y + 3 * pair + k); }
  SF_INLINE float* mu(int pair, int k) const { return row(rows_for(n()).count + 3 * pair + k); }

  SF_INLINE void load_multipliers(int at, PerAxis& ps, PerAxis& qs) const {
    for (int i = 0; i < n(); ++i)
      for (int k = 0; k < 3; ++k) ps[i][k] = load(p(i, k) + at), qs[i][k] = load(q(i, k) + at);
  }

  // The Lagrangian's derivative by x^i.
  SF_INLINE Vec slope(int i, int at) const {
    Vec total = load(cost(i) + at);
    for (int k = 0; k < 3; ++k) {
      const auto beyond = [&](int from) { return load(slots[i].previous_p[k] + from); };
      total += load_previous(p(i, k), beyond, k, at) - load(p(i, k) + at) - load(q(i, k) + at);
    }
    return total;
  }
};

// The pair's polytope, after loading its multiplier; or null.
template <int N>
SF_INLINE const Polytope* load_mu(const Brick<N>& brick, const PairCost& cost, int pair, int at,
                                  Vec (&mu)[3]) {
  if (!cost.polytope.face_count) return nullptr;
  for (int k = 0; k < 3; ++k) mu[k] = load(brick.mu(pair, k) + at);
  return &cost.polytope;
}

// The proximal step on y^ij, from `v`. `mu` is read only for a polytope.
template <int N>
SF_INLINE void step_transition(const Brick<N>& brick, const PairCost& cost, int i, int j, int at,
                               float step, const typename Brick<N>::PerAxis& p,
                               const typename Brick<N>::PerAxis& q, const Vec (&mu)[3],
                               Vec (&v)[3]) {
  for (int k = 0; k < 3; ++k) v[k] -= step * (p[i][k] - p[j][k]);
  if (cost.polytope.face_count)
    for (int k = 0; k < 3; ++k) v[k] = masked(v[k] - step * mu[k], brick.edges[k], at);
  shrink(cost, step, q[i], q[j], v);
}

}  // namespace
}  // namespace streetform
