// A value for each of a sparse set of voxels, with quick visits to a neighbourhood.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "volume/bricks.h"

namespace streetform {

template <class Value>
class VoxelMap {
 public:
  const CoordIndex& bricks() const { return index_; }
  Voxels occupied(int brick) const { return occupied_[brick]; }
  int64_t size() const {
    int64_t count = 0;
    for (const Voxels voxels : occupied_) count += std::popcount(voxels);
    return count;
  }

  // The brick's number, whether it is new or not.
  int add_brick(const Coord& coord) {
    const size_t brick = index_.add(coord);
    if (brick == values_.size()) values_.emplace_back(), occupied_.push_back(0);
    return int(brick);
  }

  // Adds default values where there are none. Threads may call it on different bricks.
  void insert(int brick, Voxels voxels) {
    const Voxels before = occupied_[brick], after = before | voxels;
    if (after == before) return;
    std::vector<Value>& values = values_[brick];
    values.resize(std::popcount(after));
    int from = std::popcount(before), to = std::popcount(after);
    for (Voxels left = after; from > 0 && from < to;) {
      const int index = std::bit_width(left) - 1;
      left ^= bit(index), --to;
      if (has(before, index)) values[to] = std::exchange(values[--from], {});
    }
    occupied_[brick] = after;
  }

  void prefetch(int brick) const {
    const auto bytes = std::as_bytes(std::span(values_[brick]));
    for (size_t at = 0; at < bytes.size(); at += 64) __builtin_prefetch(&bytes[at]);
  }

  // A reference lasts until the next insertion.
  Value& at(int brick, int voxel) { return values_[brick][rank(occupied_[brick], voxel)]; }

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
};

}  // namespace streetform
