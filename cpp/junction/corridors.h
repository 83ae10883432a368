// What lies on and beside an arm: occupied and free cells, walls along it, and flow along it.
#pragma once

#include <memory>

#include "junction/layout.h"
#include "junction/traffic.h"

namespace streetform::junction {

constexpr float kWindow = 64;  // evidence further than this from the origin is not used

// Cells of about half a metre: -1 unknown, 0 free, 1 occupied.
struct OccupancyGrid {
  Eigen::Array<int8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> cells;
  Eigen::Matrix<float, 2, 3> position;  // of a cell's centre, from (column, row, 1)
};

// What lies in the boxes on one side of an arm, per metre of the arm: the square roots of the
// amounts, but free space as a share. Mirroring a street and reversing its traffic gives another
// street, so flow is negative if it is not lawful, and one set of weights serves both sides.
struct alignas(64) Boxes {
  enum Channel { kOccupied, kFree, kWall, kFlow, kChannels };
  static constexpr int kAlong = 6, kAcross = 8, kValues = kAlong * kAcross * kChannels;

  float values[kValues];  // along, across, channel
};

// Summed-area tables in many directions, so that any box costs a few look-ups.
class Corridors {
 public:
  Corridors(const OccupancyGrid& grid, const Traffic& flow);

  // The arm's left and right.
  void read(const PlainLayout& layout, int arm, std::array<Boxes, 2>& sides) const;

 private:
  struct Table;
  std::shared_ptr<Table[]> tables_;  // by direction
};

}  // namespace streetform::junction
