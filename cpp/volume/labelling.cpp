#include "volume/labelling.h"

#include <numeric>
#include <stdexcept>

#include "common/parallel.h"
#include "volume/solver.h"

namespace streetform {

Labelling label_region(const Evidence& evidence, const Region& region, const Prior& prior,
                       const Settled& settled) {
  // The coarse levels settle what no ray saw, and strong data settles the rest in a few steps. The
  // last per cents of the energy shift fractional shares, and hardly a label.
  constexpr Effort kEffort{0.025, 0.01f, 100, {40, 100}, 300};
  const Grid grid = region.grid();
  const Solution solution =
      solve(grid, data_term(evidence, region, grid, settled), prior, kEffort, std::nullopt);
  const std::vector<uint8_t> zeros(size_t(grid.size()) * kVoxels);
  Labelling result{grid.coords(), zeros, zeros, zeros, solution.convergence};
  parallel_for(grid.size(), 256, [&](int brick) {
    // Free space against all solids first: a voxel split between two solids is still solid.
    uint8_t solid[kVoxels];
    Row share, free = Row::Zero();
    solution.shares.strongest(brick, ~bit(0), solid, share);
    solution.shares.for_labels(brick, [&](int label, const Row& row) {
      if (label == 0) free = row;
    });
    const int measured = evidence.measurements().bricks().find(grid.coord(brick));
    const Voxels hit = measured < 0 ? 0 : evidence.measurements().occupied(measured);
    const FreeSpace::Counts* passes = evidence.free_space().find(grid.coord(brick));
    for (int voxel = 0; voxel < kVoxels; ++voxel) {
      const size_t at = size_t(brick) * kVoxels + voxel;
      const bool is_free = free[voxel] >= 0.5f;
      result.labels[at] = is_free ? 0 : solid[voxel];
      result.shares[at] = uint8_t(255 * (is_free ? free[voxel] : share[voxel]) + 0.5f);
      result.observed[at] = has(hit, voxel) || (passes && (*passes)[voxel]);
    }
  });
  return result;
}

double energy_of(const Evidence& evidence, const Region& region, const Prior& prior,
                 std::span<const uint8_t> labels) {
  const Grid grid = region.grid();
  if (labels.size() != size_t(grid.size()) * kVoxels || std::ranges::max(labels) >= prior.labels())
    throw std::invalid_argument("the labels do not fit the region");
  const SparseUnary unary = data_term(evidence, region, grid, {});
  std::vector<double> parts(grid.size());
  parallel_for(grid.size(), 64, [&](int64_t brick) {
    BrickCosts costs;
    unary.read(brick, costs);
    parts[brick] = -costs.cheapest(prior.all()).sum();
    for (int voxel = 0; voxel < kVoxels; ++voxel) {
      const int own = labels[brick * kVoxels + voxel];
      parts[brick] += costs[own][voxel];
      int next[3];
      for (int axis = 0; axis < 3; ++axis) {
        const int64_t at =
            grid.place(kSide * grid.coord(brick) + offset_in_brick(voxel) + unit(axis));
        next[axis] = at < 0 ? own : labels[at];
      }
      for_bits((bit(next[0]) | bit(next[1]) | bit(next[2])) & ~bit(own), [&](int other) {
        const float normal[3] = {1.f * (next[0] == other), 1.f * (next[1] == other),
                                 1.f * (next[2] == other)};
        parts[brick] +=
            kernels().support(prior.table().pairs[own * prior.labels() + other], normal);
      });
    }
  });
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

}  // namespace streetform
