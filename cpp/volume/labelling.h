// The solved volume: a label for each voxel of the region.
#pragma once

#include <span>
#include <vector>

#include "volume/data_term.h"
#include "volume/prior.h"
#include "volume/region.h"

namespace streetform {

// Each array has kVoxels entries per brick.
struct Labelling {
  std::vector<Coord> bricks;
  Buffer<uint8_t> labels;
  Buffer<uint8_t> shares;    // the label's share of the voxel, out of 255
  Buffer<uint8_t> observed;  // 1 where a ray crossed the voxel or ended in it
  std::vector<std::array<double, 2>> convergence;
};

Labelling label_region(const Evidence& evidence, const Region& region, const Prior& prior,
                       const Settled& settled);

// The energy of whole labels on the region, counted from each voxel's cheapest cost. It judges a
// labelling that was put together from tiles.
double energy_of(const Evidence& evidence, const Region& region, const Prior& prior,
                 std::span<const uint8_t> labels);

}  // namespace streetform
