// The plane of the measurements around a voxel.
#pragma once

#include "volume/measurement.h"

namespace streetform {

struct Plane {
  Vector3f point;   // on it, from the voxel's lowest corner
  Vector3f normal;  // towards the sensors
  float flatness;   // 1 on a plane; 0 on foliage, a pole or a lone point
};

// A sparse LiDAR leaves lines of points, so the neighbourhood grows until it spans a plane.
class PlaneFitter {
 public:
  explicit PlaneFitter(const Measurements& measurements);
  Plane fit(const Coord& voxel, const Measurement& measurement) const;

 private:
  static constexpr int kScales = 3;
  VoxelMap<Moments> scales_[kScales];  // in cubes of 1, 2 and 4 voxels
};

}  // namespace streetform
