// A box of whole columns, such as a tile.
#pragma once

#include "volume/bricks.h"

namespace streetform {

// In voxels, from `low` up to but without `high`. Its sides lie between bricks.
struct Window {
  Eigen::Array2i low, high;

  bool holds(const Coord& voxel) const {
    return (voxel.head<2>() >= low && voxel.head<2>() < high).all();
  }
  bool holds_brick(const Coord& brick) const { return holds(kSide * brick); }
};

}  // namespace streetform
