// A value for each of a sparse set of voxels, with quick visits to a neighbourhood.
#pragma once

#include <vector>

#include "volume/bricks.h"

namespace streetform {

template <class Value>
class VoxelMap {
 public:
  const CoordIndex& bricks() const { return index_; }
  Voxels occupied(int brick) const { return occupied_[brick]; }
  int64_t size() const { return size_; }

  // Adds a default value if there is none. Returns the voxel's brick.
  int insert(const Coord& voxel) {
    if (last_ >= values_.size() || (index_[last_] != brick_of(voxel)).any())
      last_ = index_.add(brick_of(voxel));
    if (last_ == values_.size()) values_.emplace_back(), occupied_.push_back(0);
    if (const int index = index_in_brick(voxel); !has(occupied_[last_], index)) {
      values_[last_].emplace(values_[last_].begin() + rank(occupied_[last_], index));
      occupied_[last_] |= bit(index), ++size_;
    }
    return int(last_);
  }

  // A reference lasts until the next insertion.
  Value& at(int brick, const Coord& voxel) {
    return values_[brick][rank(occupied_[brick], index_in_brick(voxel))];
  }
  Value& at(const Coord& voxel) { return at(insert(voxel), voxel); }

  // Each of these calls visit(voxel, value).
  template <class Visit>
  void for_brick(int brick, Visit&& visit, Voxels among = ~Voxels{0}) const {
    for_bits(occupied_[brick] & among, [&](int index) {
      visit(Coord(kSide * index_[brick] + offset_in_brick(index)),
            values_[brick][rank(occupied_[brick], index)]);
    });
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (int brick = 0; brick < index_.size(); ++brick) for_brick(brick, visit);
  }

  // From `low` to `high`, both included.
  template <class Visit>
  void for_box(const Coord& low, const Coord& high, Visit visit) const {
    const auto layers = [&](int axis, int brick) {
      const int first = std::max(low[axis] - kSide * brick, 0);
      const int last = std::min(high[axis] - kSide * brick, kSide - 1);
      Voxels voxels = 0;
      for (int depth = first; depth <= last; ++depth) voxels |= layer(axis, depth);
      return voxels;
    };
    const Coord first = brick_of(low), last = brick_of(high);
    for (int x = first.x(); x <= last.x(); ++x)
      for (int y = first.y(); y <= last.y(); ++y)
        for (int z = first.z(); z <= last.z(); ++z)
          if (const int brick = index_.find({x, y, z}); brick >= 0)
            for_brick(brick, visit, layers(0, x) & layers(1, y) & layers(2, z));
  }

 private:
  CoordIndex index_;
  std::vector<Voxels> occupied_;
  std::vector<std::vector<Value>> values_;
  int64_t size_ = 0;
  size_t last_ = 0;  // the next voxel is mostly in the same brick
};

}  // namespace streetform
