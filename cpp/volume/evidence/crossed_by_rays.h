// Finds the voxels that rays cross.
#pragma once

#include <span>

#include "volume/evidence/free_space.h"
#include "volume/evidence/measurement.h"

namespace streetform {

// A ray runs from `start` to each of the `ends`. The bricks' order depends on the thread count.
Crossed crossed_by_rays(const Vector3f& start, std::span<const Vector3f> ends);

}  // namespace streetform
