// Bounds on the minimum, from any iterate.
#pragma once

#include "volume/kernels/pair.h"
#include "volume/kernels/steps.h"

namespace streetform {
namespace {

// The iterate's transitions are trimmed to what their two voxels hold. Of what is left, as much
// as can keeps its label, and the rest is spread in proportion. That meets every constraint.
template <int N>
double feasible_energy(const Brick<N>& brick, const CostTable& table, float scale) {
  const int n = brick.n();
  const size_t bytes = n * (n - 1) / 2 * sizeof(Vec[3]);
  auto* const trimmed = static_cast<Vec(*)[3]>(__builtin_alloca_with_align(bytes, 8 * sizeof(Vec)));
  double total = 0;
  for (int at = 0; at < kVoxels; at += kLanes) {
    typename Brick<N>::PerAxis p, q, source, sink, spare_source, spare_sink;
    brick.load_multipliers(at, p, q);
    for (int i = 0; i < n; ++i)
      for (int k = 0; k < 3; ++k) {
        source[i][k] = masked(load(brick.x(i) + at), brick.edges[k], at);
        sink[i][k] = masked(next_share(brick, brick.x(i), i, k, at), brick.edges[k], at);
      }
#pragma GCC unroll 4
    for (int i = 0, pair = 0; i < n; ++i)
#pragma GCC unroll 3
      for (int j = i + 1; j < n; ++j, ++pair) {
        Vec y[3], mu[3] = {};
        const PairCost& cost = between(brick, table, i, j);
        const bool has_mu = load_mu(brick, cost, pair, at, mu);
        for (int k = 0; k < 3; ++k) y[k] = load(brick.y(pair, k) + at);
        step_transition(brick, cost, i, j, at, y_step(scale, has_mu), p, q, mu, y);
        for (int k = 0; k < 3; ++k) {
          const Vec forward = min(positive(y[k]), min(source[i][k], sink[j][k]));
          const Vec backward = min(positive(-y[k]), min(source[j][k], sink[i][k]));
          source[i][k] -= forward, sink[j][k] -= forward;
          source[j][k] -= backward, sink[i][k] -= backward;
          trimmed[pair][k] = forward - backward;
        }
      }
    for (int k = 0; k < 3; ++k) {
      Vec spare = splat(1e-20f);
      for (int i = 0; i < n; ++i) {
        spare += spare_source[i][k] = positive(source[i][k] - sink[i][k]);
        spare_sink[i][k] = positive(sink[i][k] - source[i][k]);
      }
      spare = 1 / spare;
      for (int i = 0; i < n; ++i) spare_source[i][k] *= spare;
    }
    Vec energy{};
#pragma GCC unroll 4
    for (int i = 0, pair = 0; i < n; ++i)
#pragma GCC unroll 3
      for (int j = i + 1; j < n; ++j, ++pair) {
        Vec y[3];
        for (int k = 0; k < 3; ++k)
          y[k] = trimmed[pair][k] + spare_source[i][k] * spare_sink[j][k] -
                 spare_source[j][k] * spare_sink[i][k];
        energy += surface_cost(between(brick, table, i, j), y);
      }
    for (int i = 0; i < n; ++i) energy += load(brick.cost(i) + at) * load(brick.x(i) + at);
    total += sum(masked(energy, brick.inside, at));
  }
  return total;
}

// Raises q until no transition can lower the Lagrangian, then minimises over the simplex.
template <int N>
double dual_bound(const Brick<N>& brick, const CostTable& table) {
  const int n = brick.n();
  double total = 0;
  for (int at = 0; at < kVoxels; at += kLanes) {
    typename Brick<N>::PerAxis p, q, raise;
    brick.load_multipliers(at, p, q);
    for (int i = 0; i < n; ++i) raise[i][0] = raise[i][1] = raise[i][2] = Vec{};
    for (int i = 0, pair = 0; i < n; ++i)
      for (int j = i + 1; j < n; ++j, ++pair) {
        Vec gain[3] = {}, mu[3] = {};
        const PairCost& cost = between(brick, table, i, j);
        // Over-relaxation can leave mu outside its polytope.
        if (const Polytope* polytope = load_mu(brick, cost, pair, at, mu))
          project_on_polytope(*polytope, mu);
        step_transition(brick, cost, i, j, at, 1, p, q, mu, gain);
        for (int k = 0; k < 3; ++k) {
          raise[i][k] = max(raise[i][k], gain[k]);
          raise[j][k] = max(raise[j][k], -gain[k]);
        }
      }
    Vec least = splat(__builtin_inff());
    for (int i = 0; i < n; ++i)
      least = min(least, brick.slope(i, at) - raise[i][0] - raise[i][1] - raise[i][2]);
    total += sum(masked(least, brick.inside, at));
  }
  return total;
}

}  // namespace
}  // namespace streetform
