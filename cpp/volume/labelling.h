// The solved volume: a label for each voxel of the region.
#pragma once

#include <vector>

#include "volume/evidence.h"
#include "volume/prior.h"
#include "volume/region.h"

namespace streetform {

// Each array has kVoxels entries per brick.
struct Labelling {
  std::vector<Coord> bricks;
  std::vector<uint8_t> labels;
  std::vector<uint8_t> shares;    // the label's share of the voxel, out of 255
  std::vector<uint8_t> observed;  // 1 where a ray crossed the voxel or ended in it
  std::vector<std::array<double, 2>> convergence;
};

Labelling label_region(const Evidence& evidence, const Region& region, const Prior& prior);

}  // namespace streetform
