#include "volume/bricks.h"

#include <algorithm>

#include "common/parallel.h"

namespace streetform {

Grid::Grid(std::vector<Coord> bricks) {
  const auto before = [](const Coord& a, const Coord& b) { return lexicographic(a, b); };
  if (!std::is_sorted(bricks.begin(), bricks.end(), before))
    std::sort(bricks.begin(), bricks.end(), before);
  if (!bricks.empty()) corner_ = bricks.front();
  for (const Coord& brick : bricks) {
    if (index_.add(brick) % 4096 == 0) Monitor::poll();
    corner_ = corner_.min(brick);
  }
  corner_ = 16 * shifted(corner_, 4);
  inside_.assign(size(), ~Voxels{0});
  neighbours_.resize(size());
  parallel_for(size(), 1024, [&](int brick) {
    for (int axis = 0; axis < 3; ++axis) {
      neighbours_[brick][axis] = find(coord(brick) + unit(axis));
      neighbours_[brick][3 + axis] = find(coord(brick) - unit(axis));
    }
  });
}

Grid Grid::box(const Coord& shape) {
  const Coord count = brick_of(shape + kSide - 1);
  std::vector<Coord> bricks;
  for (int x = 0; x < count.x(); ++x)
    for (int y = 0; y < count.y(); ++y)
      for (int z = 0; z < count.z(); ++z) bricks.emplace_back(x, y, z);
  Grid grid(std::move(bricks));
  for (int brick = 0; brick < grid.size(); ++brick)
    for (int axis = 0; axis < 3; ++axis)
      for (int depth = shape[axis] - kSide * grid.coord(brick)[axis]; depth < kSide; ++depth)
        grid.inside_[brick] &= ~layer(axis, depth);
  return grid;
}

Voxels Grid::edges(int brick, int axis) const {
  const int other = next(brick, axis);
  return inside_[brick] & ahead(inside_[brick], other < 0 ? 0 : inside_[other], axis);
}

Grid Grid::coarser() const {
  CoordIndex parents;
  for (int brick = 0; brick < size(); ++brick) parents.add(parent(brick));
  Grid coarse(parents.coords());
  parallel_for(coarse.size(), 256, [&](int brick) {
    Voxels inside = 0;
    for (int eighth = 0; eighth < 8; ++eighth) {
      const Coord octant = corner_offset(eighth);
      if (const int fine = child(coarse.coord(brick), octant); fine >= 0)
        for (const int voxel : {0, 2, 8, 10, 32, 34, 40, 42})  // the lowest of each eight
          if (inside_[fine] >> voxel & 0x330033) inside |= bit(index_in_parent(octant, voxel));
    }
    coarse.inside_[brick] = inside;
  });
  return coarse;
}

}  // namespace streetform
