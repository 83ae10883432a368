// Compiled once per instruction set; SF_KERNELS names the table that each compilation exports.
#include "volume/kernels/bounds.h"
#include "volume/kernels/fit.h"
#include "volume/kernels/rays.h"
#include "volume/kernels/spread.h"

namespace streetform {
namespace {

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
    case 5:
      return work(Brick<5>{view});
    default:
      return work(Brick<0>{view});
  }
}

float step(const BrickView& view, const CostTable& table, float scale) {
  return with_brick(view, [&](const auto& brick) {
    const Vec moved = primal_step(brick, scale);
    return sum(moved + dual_step(brick, table, scale));
  });
}

double energy(const BrickView& view, const CostTable& table, float scale) {
  return with_brick(view, [&](const auto& brick) { return feasible_energy(brick, table, scale); });
}

double bound(const BrickView& view, const CostTable& table) {
  return with_brick(view, [&](const auto& brick) { return dual_bound(brick, table); });
}

void share_gradient(const BrickView& view, int i, float* rows) {
  const Brick<0> brick{view};
  for (int k = 0; k < 3; ++k)
    for (int at = 0; at < kVoxels; at += kLanes)
      store(rows + k * kVoxels + at, gradient(brick, brick.x(i), i, k, at));
}

uint64_t above(const float* row, float threshold) {
  uint64_t voxels = 0;
  for (int at = 0; at < kVoxels; at += kLanes)
    voxels |= lanes_above(load(row + at), splat(threshold)) << at;
  return voxels;
}

float support(const PairCost& cost, const float* n) {
  return surface_cost(cost, {splat(n[0]), splat(n[1]), splat(n[2])})[0];
}

void project(const PairCost& cost, float* n) {
  Vec v[3] = {splat(n[0]), splat(n[1]), splat(n[2])};
  project_on_shape(cost, v);
  for (int k = 0; k < 3; ++k) n[k] = v[k][0];
}

}  // namespace

extern const Kernels SF_KERNELS;
const Kernels SF_KERNELS{kInstructionSet, step,  energy, bound, share_gradient, above, support,
                         project,         weigh, relax,  place, seen_through,   spread};

}  // namespace streetform
