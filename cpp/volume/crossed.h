// The voxels that one frame saw through. Positions count from the sensor's brick, and the order
// of the bricks depends on the thread count.
#pragma once

#include <span>
#include <vector>

#include "volume/frame_cells.h"
#include "volume/free_space.h"

namespace streetform {

// Follows a ray from `start` to each of the `ends`.
Crossed crossed_by_rays(const Vector3f& start, std::span<const Vector3f> ends);

// Looks each voxel up in a depth image. Where a voxel covers many pixels, that is far less work
// than rays, which all cross the same voxels near the camera.
class DepthView {
 public:
  // Where each pixel's reach is to be written.
  Reach* reset(const Pinhole& camera);
  Crossed crossed(const Sensor& sensor, float farthest);

 private:
  void pool();
  // Whether anything could be free in a cube.
  bool reaches(const Vector3f& centre, float side) const;
  void visit(const Coord& brick, int bricks, Crossed& crossed) const;

  Pinhole camera_;
  Buffer<Reach> pixels_;
  std::vector<ReachImage> levels_;  // each has the longest reach of 2 x 2 pixels of the one before
  Projection projection_;
  Vector3f position_;
  float farthest_;
};

}  // namespace streetform
