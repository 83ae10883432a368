// What lies on and beside an arm: occupied and free cells, walls along it, and flow along it.
#pragma once

#include <span>
#include <vector>

#include "junction/layout.h"

namespace streetform::junction {

constexpr float kWindow = 64;  // evidence further than this from the origin is not used

// Cells of about half a metre: -1 unknown, 0 free, 1 occupied.
struct OccupancyGrid {
  Eigen::Array<int8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> cells;
  Eigen::Matrix<float, 2, 3> position;  // of a cell's centre, from (column, row, 1)
};

struct FlowBin {
  Eigen::Vector2f position, direction;
  float count;
};

// Summed-area tables in many directions, so that any box costs a few look-ups.
class Corridors {
 public:
  static constexpr int kAlong = 6, kAcross = 8, kChannels = 5;
  using Side = Eigen::Matrix<float, kAlong * kAcross * kChannels, 1>;

  Corridors(const OccupancyGrid& grid, std::span<const FlowBin> flow);

  // The boxes on the arm's left and right. Mirroring a street and reversing its traffic gives
  // another street, so flow counts as lawful or not, and one set of weights serves both sides.
  std::array<Side, 2> sides(const Eigen::Vector2f& center, const Arm& arm) const;

 private:
  std::vector<Eigen::Array4f> tables_;  // direction, along, across
};

}  // namespace streetform::junction
