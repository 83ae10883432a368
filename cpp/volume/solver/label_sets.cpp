#include "volume/solver/label_sets.h"

namespace streetform {
namespace {

// A label is demanded once it saves the cost of this many faces.
constexpr float kFacesToPay = 3.0f;
// At full resolution each voxel first pays this much of that. Noise adds up to small gains
// everywhere, and small gains that belong together were seen by the coarser levels.
constexpr float kFacesPerVoxel = 0.75f;

}  // namespace

// Greedy, so that of many labels that gain in the same voxels only the best is taken.
Needs demanded(const BrickCosts& costs, Labels present, const Prior& prior, bool finest) {
  const float toll = finest ? kFacesPerVoxel : 0;
  Needs needs;
  Row least = costs.cheapest(present);
  if ((least - costs.cheapest(prior.all())).maxCoeff() <= 0) return needs;
  const float unlisted_gain = least.max(0).sum();
  for (Labels candidates = prior.all() & ~present; candidates;) {
    int best = -1;
    float best_profit = 0;
    for_bits(candidates, [&](int label) {
      float face = INFINITY;
      for_bits(present, [&](int other) { face = std::min(face, prior.typical(label, other)); });
      const bool hopeless = !has(costs.listed, label) && unlisted_gain <= kFacesToPay * face;
      const float gain = hopeless ? 0 : (least - costs[label] - toll * face).max(0).sum();
      const float profit = gain - (kFacesToPay - toll) * face;
      if (profit <= 0) candidates &= ~bit(label);
      if (profit > best_profit) best = label, best_profit = profit;
    });
    if (best < 0) break;
    const Row gain = least - costs[best];
    needs.allow(best, kernels().above(gain.data(), 0));
    least = least.min(costs[best]);
    candidates &= ~bit(best);
  }
  return needs;
}

Labels tolerated(const BrickCosts& costs, Labels present, Labels candidates, const Prior& prior) {
  const float limit = costs.cheapest(present).sum() + kFacesToPay * prior.scale();
  for_bits(candidates, [&](int label) {
    if (costs[label].sum() > limit) candidates &= ~bit(label);
  });
  return candidates;
}

Labels labels_to_hold(const Grid& grid, const std::vector<Needs>& needs, int brick) {
  Labels labels = needs[brick].own;
  for (int axis = 0; axis < 3; ++axis) {
    if (const int other = grid.next(brick, axis); other >= 0) labels |= needs[other].previous[axis];
    if (const int other = grid.previous(brick, axis); other >= 0) labels |= needs[other].next[axis];
  }
  return labels;
}

Voxels forbidden(const Grid& grid, const std::vector<Labels>& held, int brick, int label) {
  Voxels voxels = 0;
  for (int axis = 0; axis < 3; ++axis)
    if (const int other = grid.previous(brick, axis); other >= 0 && !has(held[other], label))
      voxels |= layer(axis, 0) & grid.inside(other) >> (kSide - 1) * kStride[axis];
  return voxels;
}

}  // namespace streetform
