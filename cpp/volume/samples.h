// The measurements, filed under the bricks of a grid for a mesh to be fitted to them.
#pragma once

#include <span>
#include <vector>

#include "common/buffer.h"
#include "volume/measurement.h"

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

  // Lists those in and around a brick that lie within kSampleReach of a box, which is given from
  // the brick's lowest corner. Returns their number.
  int gather(int brick, Quad low, Quad high, Nearby* list) const;
  static constexpr int kMostGathered = 27 * kVoxels + 1;

  bool any_near(int brick) const { return is_near_[brick]; }

 private:
  const Grid& grid_;
  std::vector<int> first_;  // of each brick
  std::vector<uint8_t> is_near_;
  Buffer<Sample> samples_;
  Buffer<Eigen::Array4f> means_;  // again, close together for the search
};

}  // namespace streetform
