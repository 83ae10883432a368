// Moves a boundary's vertices onto the measurements, and smooths it where there are none.
#pragma once

#include <vector>

#include "volume/boundary.h"
#include "volume/measurement.h"

namespace streetform {

struct FittedVertex {
  Vector3f position;  // in voxels, from the lowest corner of the crossing's inner voxel
  Vector3f normal;
};

// Only the vertices marked in `visible` are drawn to measurements.
std::vector<FittedVertex> fit(const Boundary& boundary, const std::vector<uint8_t>& visible,
                              const Measurements& measurements);

// Calls visit(measurement, its voxel's corner, its mean point) for those within about 1.5 voxels.
// All positions are from the corner of `origin`.
template <class Visit>
void for_nearby(const Measurements& measurements, const Coord& origin, const Vector3f& position,
                Visit visit) {
  const Coord low = origin + voxel_at(position.array() - 1.5f);
  measurements.for_box(low, low + 3, [&](const Coord& voxel, const Measurement& cell) {
    const Vector3f corner = (voxel - origin).cast<float>();
    visit(cell, corner, Vector3f(corner + cell.points.mean()));
  });
}

// Like a Gaussian, without the exponential: (1 - d^2 / radius^2)^8.
inline float falloff(float distance2, float radius) {
  float value = std::max(0.f, 1 - distance2 / (radius * radius));
  value *= value, value *= value;
  return value * value;
}

}  // namespace streetform
