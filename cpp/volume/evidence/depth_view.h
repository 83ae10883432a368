// Finds the voxels that a depth image sees through, by looking each up in it. Where a voxel covers
// many pixels, that is far less work than rays, which all cross the same voxels near the camera.
#pragma once

#include <vector>

#include "volume/evidence/frame_cells.h"
#include "volume/evidence/free_space.h"

namespace streetform {

class DepthView {
 public:
  // Where each pixel's reach is to be written.
  Reach* reset(const Pinhole& camera);
  // Once they are. Says whether the image is fit to be looked up in; if not, rays must be traced.
  bool prepare(const FrameCells& cells, float farthest);
  // From the sensor's brick, in an order that depends on the thread count.
  Crossed crossed(const Sensor& sensor);

 private:
  bool is_worthwhile(const FrameCells& cells) const;
  // Returns the number of pixels that were measured.
  int64_t pool();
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
