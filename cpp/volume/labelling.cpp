#include "volume/labelling.h"

#include <numeric>
#include <stdexcept>

#include "common/parallel.h"
#include "volume/solver/solver.h"

namespace streetform {
namespace {

// Free space against all solids first: a voxel split between two solids is still solid.
void decide(const Shares& solution, int brick, uint8_t* labels, uint8_t* shares) {
  if (const Labels held = solution.held[brick]; std::has_single_bit(held)) {
    std::fill_n(labels, kVoxels, std::countr_zero(held)), std::fill_n(shares, kVoxels, 255);
    return;
  }
  uint8_t solid[kVoxels];
  Row share;
  solution.strongest(brick, ~bit(0), solid, share);
  const Row free = has(solution.held[brick], 0) ? solution.rows(brick)[0] : Row(Row::Zero());
  for (int voxel = 0; voxel < kVoxels; ++voxel) solid[voxel] &= -(free[voxel] < 0.5f);
  std::ranges::copy(solid, labels);
  const Row scaled = 255 * (free >= 0.5f).select(free, share) + 0.5f;
  for (int voxel = 0; voxel < kVoxels; ++voxel) shares[voxel] = uint8_t(scaled[voxel]);
}

void observe(const Evidence& evidence, const Coord& brick, uint8_t* __restrict observed) {
  std::fill_n(observed, kVoxels, 0);
  if (const FreeSpace::Counts* passes = evidence.free_space().find(brick))
    for (int voxel = 0; voxel < kVoxels; ++voxel) observed[voxel] = (*passes)[voxel] > 0;
  if (const int measured = evidence.measurements().bricks().find(brick); measured >= 0)
    for_bits(evidence.measurements().occupied(measured), [&](int voxel) { observed[voxel] = 1; });
}

}  // namespace

Labelling label_region(const Evidence& evidence, const Region& region, const Prior& prior,
                       const Settled& settled) {
  // The coarse levels settle what no ray saw, and strong data settles the rest in a few steps. The
  // last per cents of the energy shift fractional shares, and hardly a label.
  constexpr Effort kEffort{
      0.025, 0.01f, {{0.5f, 50, 30}, {1, 1000, 80}, {0.5f, 1000, kMostSteps}}, 3, 300};
  const Grid grid = region.grid();
  const Solution solution =
      solve(grid, data_term(evidence, region, grid, settled), prior, kEffort, std::nullopt);
  Labelling result{grid.coords(), {}, {}, {}, solution.convergence};
  for (auto* array : {&result.labels, &result.shares, &result.observed})
    array->resize(size_t(grid.size()) * kVoxels);
  parallel_for(grid.size(), 256, [&](int brick) {
    const size_t first = size_t(brick) * kVoxels;
    decide(solution.shares, brick, &result.labels[first], &result.shares[first]);
    observe(evidence, grid.coord(brick), &result.observed[first]);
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
