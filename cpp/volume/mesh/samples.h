// The measurements, filed under the bricks of a grid for a mesh to be fitted to them.
#pragma once

#include <span>
#include <vector>

#include "common/buffer.h"
#include "volume/evidence/measurement.h"

namespace streetform {

// Rows of a stored tile.
struct MeasuredRows {
  std::span<const Coord> voxels;
  const Measurement* values;
};

class Samples {
 public:
  // Those outside the grid are left out.
  Samples(const Grid& grid, const MeasuredRows& rows);

  // The bricks with samples in and around a brick, and where they lie from it.
  struct Around {
    struct {
      Quad shift;
      int first, size;
    } bricks[27];
    int count = 0;
  };
  Around around(int brick) const;

  // Lists those that lie within kSampleReach of a box, which is given from the middle brick's
  // lowest corner. Returns their number.
  int gather(const Around& around, Quad low, Quad high, Nearby* list) const;
  static constexpr int kMostGathered = 27 * kVoxels;

  bool any_near(int brick) const { return is_near_[brick]; }

 private:
  const Grid& grid_;
  std::vector<int> first_;  // of each brick
  std::vector<uint8_t> is_near_;
  Buffer<Sample> samples_;
  Buffer<float> means_;  // again, for the search: all xs, then all ys and zs
};

}  // namespace streetform
