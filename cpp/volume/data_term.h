// Turns evidence into the cost of each label in each voxel.
#pragma once

#include "volume/evidence.h"
#include "volume/unary.h"

namespace streetform {

SparseUnary data_term(const Evidence& evidence, const Grid& grid);

}  // namespace streetform
