#include "volume/boundary.h"

#include <stdexcept>

#include "common/parallel.h"
#include "volume/cube_cases.h"

namespace streetform {
namespace {

using Corners = std::array<Voxels, 8>;

// From a set of voxels in a brick and in the seven after it: for each corner of the cube that
// starts at a voxel, whether that corner is in the set.
Corners by_corner(Corners sets) {
  for (int axis = 0; axis < 3; ++axis)
    for (int corner = 0, step = 4 >> axis; corner < 8; ++corner)
      if (corner & step) sets[corner] = ahead(sets[corner - step], sets[corner], axis);
  return sets;
}

// The cubes that start in one brick.
struct Cubes {
  std::array<int, 8> bricks;
  Corners solid;
  Voxels crossed_edges[3], crossed_cubes;

  Cubes(const Grid& grid, const std::vector<Voxels>& voxels, int brick) {
    Corners known;
    for (int corner = 0; corner < 8; ++corner) {
      bricks[corner] = grid.find(grid.coord(brick) + corner_offset(corner));
      known[corner] = bricks[corner] < 0 ? 0 : ~Voxels{0};
      solid[corner] = bricks[corner] < 0 ? 0 : voxels[bricks[corner]];
    }
    known = by_corner(known), solid = by_corner(solid);
    for (int axis = 0; axis < 3; ++axis)
      crossed_edges[axis] = known[4 >> axis] & (solid[0] ^ solid[4 >> axis]);
    Voxels whole = ~Voxels{0}, mixed = 0;
    for (int corner = 0; corner < 8; ++corner)
      whole &= known[corner], mixed |= solid[0] ^ solid[corner];
    crossed_cubes = whole & mixed;
  }

  const std::vector<CubeTriangle>& triangles(int voxel) const {
    int solid_corners = 0;
    for (int corner = 0; corner < 8; ++corner) solid_corners |= has(solid[corner], voxel) << corner;
    return cube_cases()[solid_corners];
  }
};

struct Numbering {
  Voxels edges[3];
  int64_t first_vertex, first_face;

  int32_t vertex(int voxel, int axis) const {
    int64_t index = first_vertex + rank(edges[axis], voxel);
    while (axis > 0) index += std::popcount(edges[--axis]);
    return int32_t(index);
  }
};

}  // namespace

Boundary boundary_of(const Grid& grid, const std::vector<Voxels>& solid) {
  std::vector<Numbering> numbering(grid.size());
  parallel_for(grid.size(), 256, [&](int brick) {
    const Cubes cubes(grid, solid, brick);
    Numbering& own = numbering[brick];  // holds counts until they are summed below
    for (int axis = 0; axis < 3; ++axis)
      own.first_vertex += std::popcount(own.edges[axis] = cubes.crossed_edges[axis]);
    for_bits(cubes.crossed_cubes,
             [&](int voxel) { own.first_face += cubes.triangles(voxel).size(); });
  });
  int64_t vertices = 0, faces = 0;
  for (Numbering& own : numbering) {
    vertices += std::exchange(own.first_vertex, vertices);
    faces += std::exchange(own.first_face, faces);
  }
  if (3 * faces > INT32_MAX)
    throw std::invalid_argument("the mesh has over 700 million triangles; use larger voxels");

  Boundary result{std::vector<Crossing>(vertices), std::vector<std::array<int32_t, 3>>(faces)};
  parallel_for(grid.size(), 256, [&](int brick) {
    const Cubes cubes(grid, solid, brick);
    for (int axis = 0; axis < 3; ++axis)
      for_bits(cubes.crossed_edges[axis], [&](int voxel) {
        const Coord low = kSide * grid.coord(brick) + offset_in_brick(voxel),
                    high = low + unit(axis);
        result.vertices[numbering[brick].vertex(voxel, axis)] =
            has(solid[brick], voxel) ? Crossing{low, high} : Crossing{high, low};
      });
    int64_t face = numbering[brick].first_face;
    for_bits(cubes.crossed_cubes, [&](int voxel) {
      const auto vertex_on = [&](int edge) {
        const Coord start = offset_in_brick(voxel) + corner_offset(edge / 3),
                    over = brick_of(start);
        const int owner = cubes.bricks[4 * over.x() + 2 * over.y() + over.z()];
        return numbering[owner].vertex(index_in_brick(start), edge % 3);
      };
      for (const auto& [a, b, c] : cubes.triangles(voxel))
        result.faces[face++] = {vertex_on(a), vertex_on(b), vertex_on(c)};
    });
  });
  return result;
}

}  // namespace streetform
