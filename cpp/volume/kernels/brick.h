// A brick's variables in lanes. N is its label count, or 0 where that is known only at run time.
#pragma once

#include "volume/kernels/wulff.h"

namespace streetform {
namespace {

template <int N>
struct Brick : BrickView {
  static constexpr int kRoom = N ? N : kMaxLabels;
  static constexpr bool kHasQ = N != 2;
  using PerAxis = Vec[kRoom][3];

  SF_INLINE int n() const { return N ? N : labels; }
  SF_INLINE float* row(int index) const { return rows + index * kVoxels; }
  SF_INLINE float* cost(int i) const { return row(rows_for(n()).cost + i); }
  SF_INLINE float* x(int i) const { return row(rows_for(n()).x + i); }
  SF_INLINE float* ahead(int i) const { return row(rows_for(n()).ahead + i); }
  SF_INLINE float* p(int i, int k) const { return row(rows_for(n()).p + 3 * i + k); }
  SF_INLINE float* q(int i, int k) const { return row(rows_for(n()).q + 3 * i + k); }
  SF_INLINE float* y(int pair, int k) const { return row(rows_for(n()).y + 3 * pair + k); }
  SF_INLINE float* mu(int pair, int k) const { return row(rows_for(n()).count + 3 * pair + k); }

  SF_INLINE const PairCost& between(const CostTable& table, int i, int j) const {
    return table.pairs[slots[i].label * table.labels + slots[j].label];
  }

  SF_INLINE void load_multipliers(int at, PerAxis& ps, PerAxis& qs) const {
    for (int i = 0; i < n(); ++i)
      for (int k = 0; k < 3; ++k) {
        ps[i][k] = load(p(i, k) + at);
        qs[i][k] = kHasQ ? load(q(i, k) + at) : Vec{};
      }
  }

  // The Lagrangian's derivative by x^i.
  SF_INLINE Vec slope(int i, int at) const {
    Vec total = load(cost(i) + at);
    for (int k = 0; k < 3; ++k) {
      total += load_previous(p(i, k), slots[i].previous_p[k], k, at) - load(p(i, k) + at);
      if (kHasQ) total -= load(q(i, k) + at);
    }
    return total;
  }

  // The proximal step on y^ij, from `v`. `mu` is read only for a polytope.
  SF_INLINE void step_transition(const CostTable& table, int i, int j, int at, float step,
                                 const PerAxis& ps, const PerAxis& qs, const Vec (&mu)[3],
                                 Vec (&v)[3]) const {
    const PairCost& cost = between(table, i, j);
    for (int k = 0; k < 3; ++k) v[k] -= step * (ps[i][k] - ps[j][k]);
    if (cost.polytope.face_count)
      for (int k = 0; k < 3; ++k) v[k] = masked(v[k] - step * mu[k], edges[k], at);
    shrink(cost, step, qs[i], qs[j], v);
  }

  // The pair's polytope, after loading its multiplier; or null.
  SF_INLINE const Polytope* load_mu(const CostTable& table, int i, int j, int pair, int at,
                                    Vec (&mus)[3]) const {
    const Polytope& shape = between(table, i, j).polytope;
    if (!shape.face_count) return nullptr;
    for (int k = 0; k < 3; ++k) mus[k] = load(mu(pair, k) + at);
    return &shape;
  }
};

// Calls `work` with the brick, its label count a constant where it is a common one.
template <class Work>
SF_INLINE auto with_brick(const BrickView& view, Work work) {
  switch (view.labels) {
    case 2:
      return work(Brick<2>{view});
    case 3:
      return work(Brick<3>{view});
    case 4:
      return work(Brick<4>{view});
    default:
      return work(Brick<0>{view});
  }
}

}  // namespace
}  // namespace streetform
