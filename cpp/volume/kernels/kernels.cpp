// Compiled once per instruction set; SF_KERNELS names the table that each compilation exports.
#include "volume/kernels/bounds.h"
#include "volume/kernels/fit.h"

namespace streetform {
namespace {

float primal(const BrickView& view, float scale) {
  return with_brick(view, [&](const auto& brick) { return primal_step(brick, scale); });
}

float dual(const BrickView& view, const CostTable& table, float scale) {
  return with_brick(view, [&](const auto& brick) { return dual_step(brick, table, scale); });
}

double energy(const BrickView& view, const CostTable& table, float scale) {
  return with_brick(view, [&](const auto& brick) { return feasible_energy(brick, table, scale); });
}

double bound(const BrickView& view, const CostTable& table) {
  return with_brick(view, [&](const auto& brick) { return dual_bound(brick, table); });
}

uint64_t above(const float* row, float threshold) {
  uint64_t voxels = 0;
  for (int at = 0; at < kVoxels; at += kLanes) {
    const Ints bits = (load(row + at) > threshold) & (1 << lane_index());
    voxels |= uint64_t(sum(__builtin_convertvector(bits, Vec))) << at;
  }
  return voxels;
}

float support(const PairCost& cost, const float* n) {
  return surface_cost(cost, {splat(n[0]), splat(n[1]), splat(n[2])})[0];
}

// Moreau: a point is its projection plus the support function's proximal step.
void project(const PairCost& cost, float* n) {
  Vec v[3] = {splat(n[0]), splat(n[1]), splat(n[2])};
  if (cost.polytope.face_count) {
    Vec inside[3] = {v[0], v[1], v[2]};
    project_on_polytope(cost.polytope, inside);
    for (int k = 0; k < 3; ++k) v[k] -= inside[k];
  }
  shrink(cost, 1, {}, {}, v);
  for (int k = 0; k < 3; ++k) n[k] -= v[k][0];
}

}  // namespace

extern const Kernels SF_KERNELS;
const Kernels SF_KERNELS{kInstructionSet, primal,  dual,    energy, bound,
                         above,           support, project, weigh,  relax};

}  // namespace streetform
