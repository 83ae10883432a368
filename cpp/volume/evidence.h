// Gathers frames, one at a time, into sparse storage.
#pragma once

#include <Eigen/Core>

#include "volume/crossed.h"
#include "volume/free_space.h"

namespace streetform {

constexpr double kFarthestSensor = 1e9;  // voxels from the origin; coordinates are 32 bits

class Evidence {
 public:
  explicit Evidence(double voxel_size) : voxel_size_(voxel_size) {}

  Tally add(const Rays& rays, const Eigen::Matrix4d& grid_from_sensor);

  // Adds evidence that was gathered elsewhere.
  void add(std::span<const Coord> voxels, const Measurement* measurements);
  void add(const Coord& brick, const FreeSpace::Counts& passes) { free_space_.add(brick, passes); }

  const Measurements& measurements() const { return measurements_; }
  const FreeSpace& free_space() const { return free_space_; }
  size_t bytes() const {
    return free_space_.bytes() + 2 * sizeof(Measurement) * measurements_.size();
  }

 private:
  // Adds the frame's surface. Given a `sky_length`, it returns where one ray to each cell, which
  // stands for all that end there, stops being free.
  Buffer<Vector3f> add_cells(const Coord& base, const Vector3f& start, float sky_length);
  void add_free_space(const Coord& base, Crossed crossed);

  double voxel_size_;
  Measurements measurements_;
  FreeSpace free_space_;
  // Of the last frame.
  FrameCells frame_;
  DepthView view_;
};

}  // namespace streetform
