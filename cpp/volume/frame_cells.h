// One frame's points, summed by the voxel that they fall in.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "volume/measurement.h"

namespace streetform {

// In place of a ray's first label. Such rays show free space and no surface.
constexpr uint8_t kMoving = 254, kSky = 255;

constexpr float kLongestRay = 2000;  // voxels
constexpr float kSkyVoxels = 256;    // the least length of a sky ray

struct Rays {
  int64_t count;
  const float* points;      // count x 3, metres, in the sensor's frame
  int choices;              // labels per ray
  const uint8_t* labels;    // count x choices; 0 for none
  const float* support;     // count x choices, from 0 to 1; null for all ones
  const uint8_t* colors;    // count x 3, or null
  const float* confidence;  // from 0 to 1; null for all ones
};

struct Tally {
  int64_t invalid = 0, out_of_range = 0, moving = 0, sky = 0, used = 0;
};

struct FrameCell {
  enum Kind { kSurface, kMover, kDirection };
  Kind kind;
  Coord voxel;       // from the sensor's; for sky, that of the direction at kSkyVoxels
  Measurement sums;  // its `frames` counts the points
};

// `sensor` is within its voxel, and `turn` takes a point to voxels in the grid's axes. The sums are
// grouped alike on any number of threads.
std::vector<FrameCell> cells_of(const Rays& rays, const Vector3f& sensor, const Matrix3f& turn,
                                Tally& tally);

}  // namespace streetform
