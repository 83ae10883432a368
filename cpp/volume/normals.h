// The direction that the measured surface faces.
#pragma once

#include "volume/evidence/measurement.h"

namespace streetform {

class Normals {
 public:
  explicit Normals(const Measurements& measurements);

  // A unit vector: the normal of the plane through the points around, on the sensors' side. Where
  // there is no plane, as on foliage, a pole or a lone point, it turns towards the sensors.
  Vector3f at(const Coord& voxel, const Measurement& measurement) const;

 private:
  static constexpr int kScales = 3;
  VoxelMap<Moments> scales_[kScales];  // in cubes of 1, 2 and 4 voxels
};

}  // namespace streetform
