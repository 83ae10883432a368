// Turns evidence into the cost of each label in each voxel.
#pragma once

#include "volume/evidence/evidence.h"
#include "volume/region.h"
#include "volume/solver/unary.h"

namespace streetform {

// Bricks whose labels are settled, as those of a neighbouring tile are.
struct Settled {
  CoordIndex bricks;
  const uint8_t* labels = nullptr;  // kVoxels for each
};

// `grid` is the region's.
SparseUnary data_term(const Evidence& evidence, const Region& region, const Grid& grid,
                      const Settled& settled);

}  // namespace streetform
