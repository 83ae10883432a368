// Turns evidence into the cost of each label in each voxel.
#pragma once

#include "volume/evidence.h"
#include "volume/region.h"
#include "volume/unary.h"

namespace streetform {

// `grid` is the region's.
SparseUnary data_term(const Evidence& evidence, const Region& region, const Grid& grid);

}  // namespace streetform
