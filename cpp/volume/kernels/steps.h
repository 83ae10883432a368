// Over-relaxed, diagonally preconditioned primal-dual steps (Chambolle and Pock).
#pragma once

#include "volume/kernels/brick.h"

namespace streetform {
namespace {

// Each coupling of a variable with a multiplier gets a weight w. A variable's step is 1 / sum(w)
// and a multiplier's 1 / sum(1 / w), which keeps the preconditioned operator's norm below 1.
// The weight of x with p is `scale`; the others are relative to it.
constexpr float kWeightXQ = 0.2f;
constexpr float kWeightYP = 0.7f;
constexpr float kWeightYQ = 0.25f;
constexpr float kWeightYMu = 0.7f;

SF_INLINE float x_step(float scale) { return 1 / (scale * (6 + 3 * kWeightXQ)); }
SF_INLINE float y_step(float scale, bool has_mu) {
  return 1 / (scale * (2 * kWeightYP + kWeightYQ + (has_mu ? kWeightYMu : 0)));
}
SF_INLINE float p_step(float scale, int n) { return scale / (2 + n / (2 * kWeightYP)); }
SF_INLINE float q_step(float scale, int n) { return scale / (1 / kWeightXQ + (n - 1) / kWeightYQ); }

// v <- max(v - t, 0), where t is the largest over k of (the sum of the k largest - 1) / k.
template <int N>
SF_INLINE void project_on_simplex(Vec* v, int n) {
  Vec top = v[0], threshold = splat(-1);
  for (int i = 1; i < n; ++i) top = max(top, v[i]);
  for (int i = 0; i < n; ++i) v[i] -= top;
  if constexpr (N > 0) {
    Vec sorted[N], mass = splat(-1);
#pragma GCC unroll 5
    for (int i = 0; i < N; ++i) {
      sorted[i] = v[i];
#pragma GCC unroll 4
      for (int j = i; j > 0; --j) {
        const Vec larger = max(sorted[j - 1], sorted[j]);
        sorted[j] = min(sorted[j - 1], sorted[j]), sorted[j - 1] = larger;
      }
    }
    for (int i = 1; i < N; ++i) threshold = max(threshold, (mass += sorted[i]) * (1.f / (i + 1)));
  } else {
    // Sorting many is slower than Newton's method (Michelot), where each round drops a label.
    for (int round = 1; round < n; ++round) {
      Vec mass = splat(-1), count{};
      for (int i = 0; i < n; ++i) {
        mass = v[i] > threshold ? mass + v[i] : mass;
        count = v[i] > threshold ? count + 1 : count;
      }
      const Vec before = threshold;
      threshold = max(threshold, mass / count);
      if (sum(threshold - before) == 0) break;
    }
  }
  for (int i = 0; i < n; ++i) v[i] = positive(v[i] - threshold);
}

// The stored x is the projected point, which is feasible. The over-relaxed iterate lies between
// it and the extrapolation.
template <int N>
Vec primal_step(const Brick<N>& brick, float scale) {
  const int n = brick.n();
  const float step = x_step(scale);
  Vec moved{};
#pragma GCC unroll 4
  for (int at = 0; at < kVoxels; at += kLanes) {
    Vec before[brick.kRoom], after[brick.kRoom];
    int i = 0;
    do {
      const Vec x = load(brick.x(i) + at);
      before[i] = x + (kRelaxation - 1) * (load(brick.ahead(i) + at) - x);
      after[i] = before[i] - step * brick.slope(i, at);
    } while (++i < n);
    project_on_simplex<N>(after, n);
    for (i = 0; i < n; ++i) {
      const Vec change = after[i] - before[i];
      store(brick.x(i) + at, after[i]);
      store(brick.ahead(i) + at, after[i] + change);
      moved += change * change;
    }
  }
  return moved;
}

// Steps the transitions, then the multipliers, so that the extrapolated y is never stored.
template <int N>
Vec dual_step(const Brick<N>& brick, const CostTable& table, float scale) {
  const int n = brick.n();
  const float step = y_step(scale, false), step_with_mu = y_step(scale, true);
  const float step_p = p_step(scale, n), step_q = q_step(scale, n);
  Vec moved{};
  for (int at = 0; at < kVoxels; at += kLanes) {
    typename Brick<N>::PerAxis p, q, imbalance, excess;
    brick.load_multipliers(at, p, q);
    for (int i = 0; i < n; ++i) {
      const Vec here = load(brick.ahead(i) + at);
      for (int k = 0; k < 3; ++k) {
        imbalance[i][k] = next_share(brick, brick.ahead(i), i, k, at, kVoxels) - here;
        excess[i][k] = -here;
      }
    }
#pragma GCC unroll 5
    for (int i = 0, pair = 0; i < n; ++i)
#pragma GCC unroll 4
      for (int j = i + 1; j < n; ++j, ++pair) {
        Vec before[3], after[3], mu[3] = {};
        const PairCost& cost = between(brick, table, i, j);
        const Polytope* polytope = load_mu(brick, cost, pair, at, mu);
        for (int k = 0; k < 3; ++k) after[k] = before[k] = load(brick.y(pair, k) + at);
        step_transition(brick, cost, i, j, at, polytope ? step_with_mu : step, p, q, mu, after);
        if (polytope) {
          Vec raised[3];
          for (int k = 0; k < 3; ++k)
            raised[k] = mu[k] + (scale * kWeightYMu) * (2 * after[k] - before[k]);
          project_on_polytope(*polytope, raised);
          for (int k = 0; k < 3; ++k)
            store(brick.mu(pair, k) + at, mu[k] + kRelaxation * (raised[k] - mu[k]));
        }
        for (int k = 0; k < 3; ++k) {
          const Vec change = after[k] - before[k], ahead = after[k] + change;
          const Vec forward = 2 * positive(after[k]) - positive(before[k]);
          store(brick.y(pair, k) + at, before[k] + kRelaxation * change);
          imbalance[i][k] += ahead, imbalance[j][k] -= ahead;
          excess[i][k] += forward, excess[j][k] += forward - ahead;
        }
      }
    for (int i = 0; i < n; ++i)
      for (int k = 0; k < 3; ++k) {
        const Vec change = masked(imbalance[i][k], brick.edges[k], at);
        store(brick.p(i, k) + at, p[i][k] + (kRelaxation * step_p) * change);
        moved += change * change;
        const Vec raised = positive(q[i][k] + (kRelaxation * step_q) * excess[i][k]);
        store(brick.q(i, k) + at, masked(raised, brick.edges[k], at));
      }
  }
  return moved * ((step_p / scale) * (step_p / scale));
}

}  // namespace
}  // namespace streetform
