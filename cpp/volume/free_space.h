// Counts, for each voxel, the frames that saw through it.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "volume/measurement.h"

namespace streetform {

class FreeSpace {
 public:
  using Counts = std::array<uint16_t, kVoxels>;  // they stop at the largest value

  // One frame's rays, from `start` to each of `ends`, both given from the voxel `base`. The frame
  // does not count against the voxels in `spared`.
  void add(const Coord& base, const Vector3f& start, const std::vector<Vector3f>& ends,
           const std::vector<Coord>& spared);

  void add(const Coord& brick, const Counts& passes);

  const std::vector<Coord>& bricks() const { return bricks_.coords(); }
  // Null where no ray passed.
  const Counts* find(const Coord& brick) const {
    const int index = bricks_.find(brick);
    return index < 0 ? nullptr : &counts_[index];
  }

  size_t bytes() const { return counts_.size() * (sizeof(Counts) + 32); }

 private:
  Counts& at(const Coord& brick);

  CoordIndex bricks_;
  std::deque<Counts> counts_;
};

}  // namespace streetform
