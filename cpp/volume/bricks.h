// Sparse voxel grids, made of bricks of 4 x 4 x 4 voxels. Voxel v spans [v, v + 1) on each axis.
#pragma once

#include <Eigen/Core>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "common/buffer.h"
#include "volume/kernels/kernels.h"

namespace streetform {

using Coord = Eigen::Array3i;
using Row = Eigen::Array<float, kVoxels, 1>;  // a value for each voxel of a brick
using Voxels = uint64_t;                      // a bit for each voxel of a brick
using Labels = uint64_t;                      // a bit for each label

constexpr uint64_t bit(int index) { return uint64_t{1} << index; }
constexpr uint64_t first_bits(int count) { return count < 64 ? bit(count) - 1 : ~uint64_t{0}; }
constexpr bool has(uint64_t set, int index) { return set >> index & 1; }
// How many members of the set come before `index`.
constexpr int rank(uint64_t set, int index) { return std::popcount(set & (bit(index) - 1)); }

template <class Visit>
void for_bits(uint64_t set, Visit visit) {
  for (; set; set &= set - 1) visit(std::countr_zero(set));
}

// The voxels of a brick whose coordinate along the axis is `depth`.
constexpr Voxels layer(int axis, int depth) {
  constexpr Voxels kFirst[3] = {0xffff, 0x000f000f000f000f, 0x1111111111111111};
  return kFirst[axis] << depth * kStride[axis];
}

// The voxels whose next one along the axis is in a set, given here and in the next brick.
constexpr Voxels ahead(Voxels here, Voxels next, int axis) {
  return (here & ~layer(axis, 0)) >> kStride[axis] | (next & layer(axis, 0))
                                                         << (kSide - 1) * kStride[axis];
}

// Division by 2^shift that rounds down.
inline Coord shifted(const Coord& c, int shift) {
  return {c.x() >> shift, c.y() >> shift, c.z() >> shift};
}
inline Coord brick_of(const Coord& voxel) { return shifted(voxel, 2); }
inline int index_in_brick(const Coord& v) {
  return (v.x() & 3) << 4 | (v.y() & 3) << 2 | (v.z() & 3);
}
inline Coord offset_in_brick(int index) { return {index >> 4, index >> 2 & 3, index & 3}; }
inline Coord corner_offset(int corner) { return {corner >> 2, corner >> 1 & 1, corner & 1}; }
// The 27 offsets of a 3 x 3 x 3 neighbourhood.
inline Coord around(int index) { return Coord(index / 9, index / 3 % 3, index % 3) - 1; }
inline Coord unit(int axis) { return Eigen::Vector3i::Unit(axis).array(); }

inline bool lexicographic(const Coord& a, const Coord& b) {
  return a.x() != b.x() ? a.x() < b.x() : a.y() != b.y() ? a.y() < b.y() : a.z() < b.z();
}

// Numbers coordinates in the order in which they are added.
class CoordIndex {
 public:
  int size() const { return int(coords_.size()); }
  const Coord& operator[](int index) const { return coords_[index]; }
  const std::vector<Coord>& coords() const { return coords_; }

  // -1 where it is absent.
  int find(const Coord& coord) const { return table_[probe(coord)]; }

  // It keeps its memory.
  void clear() { coords_.clear(), table_.assign(table_.size(), -1); }

  int add(const Coord& coord) {
    const size_t slot = probe(coord);
    if (table_[slot] >= 0) return table_[slot];
    table_[slot] = size();
    coords_.push_back(coord);
    if (2 * coords_.size() > table_.size()) {
      table_.assign(2 * table_.size(), -1);
      for (int i = 0; i < size(); ++i) table_[probe(coords_[i])] = i;
    }
    return size() - 1;
  }

 private:
  size_t probe(const Coord& c) const {
    const uint64_t hash = uint32_t(c.x()) * 0x9e3779b97f4a7c15 +
                          uint32_t(c.y()) * 0xc2b2ae3d27d4eb4f +
                          uint32_t(c.z()) * 0xd6e8feb86659fd93;
    for (size_t slot = hash >> 32;; ++slot) {
      slot &= table_.size() - 1;
      if (table_[slot] < 0 || (coords_[table_[slot]] == c).all()) return slot;
    }
  }

  std::vector<Coord> coords_;
  std::vector<int> table_ = std::vector<int>(64, -1);
};

// The voxels that a problem is solved on. Bricks are numbered in lexicographic order, so a
// brick's next neighbours come after it.
class Grid {
 public:
  // Whole bricks; the list may repeat one.
  explicit Grid(std::vector<Coord> bricks);
  // The voxels from 0 up to `shape`.
  static Grid box(const Coord& shape);

  int size() const { return int(coords_.size()); }
  const Coord& coord(int brick) const { return coords_[brick]; }
  const std::vector<Coord>& coords() const { return coords_; }
  // -1 where it is absent.
  int find(const Coord& brick) const {
    return find_in_column(columns_.find({brick.x(), brick.y(), 0}), brick.z());
  }
  // A voxel's place in an array with kVoxels entries per brick, or -1.
  int64_t place(const Coord& voxel) const {
    const int64_t brick = find(brick_of(voxel));
    return brick < 0 ? -1 : brick * kVoxels + index_in_brick(voxel);
  }
  // The neighbouring brick along an axis, or -1.
  int next(int brick, int axis) const { return neighbours_[brick][axis]; }
  int previous(int brick, int axis) const { return neighbours_[brick][3 + axis]; }
  const std::array<int, 6>& neighbours(int brick) const { return neighbours_[brick]; }
  // The bricks at each `around`, or -1. One that is reached only across a gap counts as absent.
  std::array<int, 27> surroundings(int brick) const;
  Voxels inside(int brick) const { return inside_[brick]; }
  // The voxels that are inside, with their next voxel along the axis inside too.
  Voxels edges(int brick, int axis) const;

  // The grid of voxels twice as large. It starts at a multiple of 16 bricks, so that the first four
  // coarser grids of a tile line up with those of its neighbours and of the whole scene.
  Grid coarser() const;
  // A brick's coordinate in `coarser()`, and which eighth of that brick it is.
  Coord parent(int brick) const { return shifted(coord(brick) - corner_, 1); }
  Coord octant(int brick) const { return coord(brick) - corner_ - 2 * parent(brick); }
  int child(const Coord& parent, const Coord& octant) const {
    return find(corner_ + 2 * parent + octant);
  }

 private:
  int find_in_column(int column, int z) const {
    if (column < 0) return -1;
    // Most columns have no gaps, and then the first guess is right.
    const int64_t first = starts_[column], guess = first + z - coords_[first].z();
    for (int64_t at = std::min<int64_t>(guess, starts_[column + 1] - 1); at >= first; --at)
      if (coords_[at].z() <= z) return coords_[at].z() == z ? int(at) : -1;
    return -1;
  }

  std::vector<Coord> coords_;
  CoordIndex columns_;
  std::vector<int> starts_;  // each column's first brick, and the end
  Coord corner_ = Coord::Zero();
  Buffer<std::array<int, 6>> neighbours_;
  std::vector<Voxels> inside_;
};

// Where a voxel of a brick lies in the brick's parent.
inline int index_in_parent(const Coord& octant, int voxel) {
  return 2 * index_in_brick(octant) + (voxel >> 1 & 0b010101);
}

}  // namespace streetform
