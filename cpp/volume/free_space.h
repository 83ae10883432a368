// Counts, for each voxel, the frames that saw through it.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "volume/bricks.h"

namespace streetform {

// Some voxels of each of some bricks. No brick comes twice.
using Crossed = std::vector<std::pair<Coord, Voxels>>;

class FreeSpace {
 public:
  using Counts = std::array<uint16_t, kVoxels>;  // they stop at the largest value

  // One frame's.
  void add(const Crossed& crossed);
  void add(const Coord& brick, const Counts& passes);

  const std::vector<Coord>& bricks() const { return bricks_.coords(); }
  // Null where no ray passed.
  const Counts* find(const Coord& brick) const {
    const int index = bricks_.find(brick);
    return index < 0 ? nullptr : &counts_[index];
  }

  size_t bytes() const { return counts_.size() * (sizeof(Counts) + 32); }

 private:
  CoordIndex bricks_;
  std::deque<Counts> counts_;
};

}  // namespace streetform
