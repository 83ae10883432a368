// Gathers frames, one at a time, into sparse storage.
#pragma once

#include <Eigen/Core>

#include "volume/free_space.h"
#include "volume/measurement.h"

namespace streetform {

// In place of a ray's first label. Such rays show free space and no surface.
constexpr uint8_t kMoving = 254, kSky = 255;

constexpr float kLongestRay = 2000;      // voxels
constexpr double kFarthestSensor = 1e9;  // voxels from the origin; coordinates are 32 bits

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

class Evidence {
 public:
  explicit Evidence(double voxel_size) : voxel_size_(voxel_size) {}

  Tally add(const Rays& rays, const Eigen::Matrix4d& grid_from_sensor);

  // Adds evidence that was gathered elsewhere.
  void add(const Coord& voxel, const Measurement& measurement) {
    measurements_.at(voxel).add(measurement);
  }
  void add(const Coord& brick, const FreeSpace::Counts& passes) { free_space_.add(brick, passes); }

  const Measurements& measurements() const { return measurements_; }
  const FreeSpace& free_space() const { return free_space_; }
  size_t bytes() const {
    return free_space_.bytes() + 2 * sizeof(Measurement) * measurements_.size();
  }

 private:
  double voxel_size_;
  Measurements measurements_;
  FreeSpace free_space_;
};

}  // namespace streetform
