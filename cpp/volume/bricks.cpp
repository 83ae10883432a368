#include "volume/bricks.h"

#include <algorithm>

#include "common/parallel.h"

namespace streetform {

Grid::Grid(std::vector<Coord> bricks) : coords_(std::move(bricks)) {
  const auto before = [](const Coord& a, const Coord& b) { return lexicographic(a, b); };
  if (!std::ranges::is_sorted(coords_, before)) std::ranges::stable_sort(coords_, before);
  const auto same = [](const Coord& a, const Coord& b) { return (a == b).all(); };
  coords_.erase(std::ranges::unique(coords_, same).begin(), coords_.end());
  if (size()) corner_ = coord(0);
  for (int brick = 0; brick < size(); ++brick) {
    if (brick && (coord(brick).head<2>() == coord(brick - 1).head<2>()).all()) continue;
    if (columns_.add({coord(brick).x(), coord(brick).y(), 0}) % 4096 == 0) Monitor::poll();
    starts_.push_back(brick), corner_ = corner_.min(coord(brick));
  }
  starts_.push_back(size());
  corner_ = 16 * shifted(corner_, 4);
  inside_.assign(size(), ~Voxels{0});
  neighbours_.resize(size());
  parallel_for(columns_.size(), 256, [&](int column) {
    for (int side = 0; side < 6; ++side) {
      const Coord step = (side < 3 ? 1 : -1) * unit(side % 3);
      const int other = step.z() ? column : columns_.find(columns_[column] + step);
      for (int brick = starts_[column]; brick < starts_[column + 1]; ++brick)
        neighbours_[brick][side] = find_in_column(other, coord(brick).z() + step.z());
    }
  });
}

std::array<int, 27> Grid::surroundings(int brick) const {
  std::array<int, 27> bricks;
  const auto spread = [&](int centre, int axis, int step) {
    bricks[centre - step] = bricks[centre] < 0 ? -1 : previous(bricks[centre], axis);
    bricks[centre + step] = bricks[centre] < 0 ? -1 : next(bricks[centre], axis);
  };
  bricks[13] = brick;
  spread(13, 0, 9);
  for (int centre = 4; centre < 27; centre += 9) spread(centre, 1, 3);
  for (int centre = 1; centre < 27; centre += 3) spread(centre, 2, 1);
  return bricks;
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
