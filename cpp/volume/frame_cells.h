// One frame's points, summed by the voxel that they fall in.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "volume/measurement.h"

namespace streetform {

struct Pinhole {
  int width, height;
  Eigen::Matrix3d intrinsics;
};

struct Rays {
  int64_t count;
  const float* points;  // count x 3, metres, in the sensor's frame; or a camera's z-depths
  std::optional<Pinhole> camera;
  int choices;              // labels per ray
  const uint8_t* labels;    // count x choices; 0 for none
  const float* support;     // count x choices, from 0 to 1; null for all ones
  const uint8_t* colors;    // count x 3, or null
  const float* confidence;  // from 0 to 1; null for all ones
};

struct Tally {
  int64_t invalid = 0, out_of_range = 0, moving = 0, sky = 0, used = 0;
};

// It keeps its memory from one frame to the next. The sums are grouped alike on any number of
// threads.
class FrameCells {
 public:
  struct Brick {
    End end;
    Coord coord;  // from the sensor's
    Voxels voxels;
    int64_t rays;
  };

  FrameCells();
  ~FrameCells();

  // With a camera, it also writes each pixel's reach.
  Tally fill(const Rays& rays, const Sensor& sensor, Reach* reaches);

  const std::vector<Brick>& bricks() const { return bricks_; }
  // Calls visit(voxel, measurement), whose `frames` counts the points.
  template <class Visit>
  void for_cells(int brick, Visit visit) const {
    Totals totals;
    add_up(brick, totals);
    const auto head = [](Quad quad) { return Vector3f(quad[0], quad[1], quad[2]); };
    for_bits(bricks_[brick].voxels, [&](int voxel) {
      const auto& [first, squares, products, color] = totals.sums[voxel];
      Measurement cell{products[3],      {first[3], head(first), head(squares), head(products)},
                       Vector3f::Zero(), head(color),
                       color[3],         totals.votes[voxel]};
      visit(voxel, cell);
    });
  }
  // The voxels of a brick in which there is surface.
  Voxels hit(const Coord& brick) const;

 private:
  class Summer;
  // A cell's sums, in vectors of one register each.
  struct Sums {
    Quad first;     // x, y, z, weight
    Quad squares;   // xx, yy, zz
    Quad products;  // xy, yz, zx, the number of points
    Quad color;     // r, g, b, the number of points that have one
  };
  struct Totals {
    Sums sums[kVoxels];
    Votes votes[kVoxels];
  };
  // The cells of some rays that follow each other, brick by brick.
  struct Run {
    struct Brick {
      BrickKey key;
      int first = 0, rays = 0;
      Voxels voxels = 0;
    };
    std::vector<Brick> bricks;
    std::vector<Sums> sums;
    std::vector<Votes> votes;  // none if no ray has a label
  };
  // What one run has of a brick, and the next such part, or -1.
  struct Part {
    int run, brick, next;
  };

  void add_up(int brick, Totals& totals) const;

  std::vector<std::unique_ptr<Summer>> summers_;  // by thread
  std::vector<Run> runs_;
  CoordIndex index_;
  std::vector<Brick> bricks_;
  std::vector<int> first_parts_;
  std::vector<Part> parts_;
};

}  // namespace streetform
