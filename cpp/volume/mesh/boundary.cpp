#include "volume/mesh/boundary.h"

#include <stdexcept>

#include "common/parallel.h"
#include "volume/mesh/cube_cases.h"

namespace streetform {
namespace {

using Corners = std::array<Voxels, 8>;

// From a set of voxels in a brick and in the seven after it: for each corner of the cube that
// starts at a voxel, whether that corner is in the set.
Corners by_corner(Corners sets) {
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis)
#pragma GCC unroll 8
    for (int corner = 0; corner < 8; ++corner)
      if (const int step = 4 >> axis; corner & step)
        sets[corner] = ahead(sets[corner - step], sets[corner], axis);
  return sets;
}

// The cubes that start in one brick.
struct Cubes {
  std::array<int, 8> bricks;  // one that is reached only across a gap counts as absent
  Corners solid;
  Voxels crossed_edges[3] = {}, crossed_cubes = 0;

  Cubes(const Grid& grid, const std::vector<Voxels>& voxels, int brick) {
    bricks[0] = brick;
    for (int axis = 2; axis >= 0; --axis)
      for (int corner = 0, step = 4 >> axis; corner < step; ++corner)
        bricks[corner + step] = bricks[corner] < 0 ? -1 : grid.next(bricks[corner], axis);
    Corners known;
    for (int corner = 0; corner < 8; ++corner) {
      known[corner] = bricks[corner] < 0 ? 0 : ~Voxels{0};
      solid[corner] = bricks[corner] < 0 ? 0 : voxels[bricks[corner]];
    }
    Voxels any = 0, all = ~Voxels{0};
    for (int corner = 0; corner < 8; ++corner)
      any |= solid[corner], all &= solid[corner] | ~known[corner];
    if (!any || !~all) return;
    known = by_corner(known), solid = by_corner(solid);
    for (int axis = 0; axis < 3; ++axis)
      crossed_edges[axis] = known[4 >> axis] & (solid[0] ^ solid[4 >> axis]);
    Voxels whole = ~Voxels{0}, mixed = 0;
    for (int corner = 0; corner < 8; ++corner)
      whole &= known[corner], mixed |= solid[0] ^ solid[corner];
    crossed_cubes = whole & mixed;
  }

  // Calls visit(voxel, its cube's case).
  template <class Visit>
  void for_crossed(Visit visit) const {
    const auto& cases = cube_cases();
    // For each eight voxels, the sets' bytes make a matrix of 8 x 8 bits, to be transposed.
    uint8_t codes[kVoxels];
    for (int at = 0; at < kVoxels; at += 8) {
      uint64_t bits = 0;
      for (int corner = 0; corner < 8; ++corner) bits |= (solid[corner] >> at & 255) << 8 * corner;
      for (const auto& [shift, mask] : {std::pair<int, uint64_t>{7, 0x00aa00aa00aa00aa},
                                        {14, 0x0000cccc0000cccc},
                                        {28, 0x00000000f0f0f0f0}}) {
        const uint64_t swapped = (bits ^ bits >> shift) & mask;
        bits ^= swapped ^ swapped << shift;
      }
      for (int i = 0; i < 8; ++i) codes[at + i] = uint8_t(bits >> 8 * i);
    }
    for_bits(crossed_cubes, [&](int voxel) { visit(voxel, cases[codes[voxel]]); });
  }
};

struct Numbering {
  Voxels edges[3];
  int32_t first[3];  // vertex on each axis
  int32_t first_face;
};

// For a voxel and a corner of its cube: which of the eight bricks that lies in, and where.
constexpr auto kCornerPlaces = [] {
  std::array<std::array<std::array<uint8_t, 2>, 8>, kVoxels> places{};
  for (int voxel = 0; voxel < kVoxels; ++voxel)
    for (int corner = 0; corner < 8; ++corner)
      for (int axis = 0; axis < 3; ++axis) {
        const int depth = voxel / kStride[axis] % kSide + (corner >> (2 - axis) & 1);
        places[voxel][corner][0] += depth / kSide << (2 - axis);
        places[voxel][corner][1] += depth % kSide * kStride[axis];
      }
  return places;
}();

// Numbers the vertices and faces, and makes room for them.
Buffer<Numbering> number(const Grid& grid, const std::vector<Voxels>& solid, const Window& tile,
                         Boundary& boundary) {
  Buffer<Numbering> numbering(grid.size());
  parallel_for(grid.size(), 512, [&](int brick) {
    const Cubes cubes(grid, solid, brick);
    Numbering& own = numbering[brick];
    std::ranges::copy(cubes.crossed_edges, own.edges);
    own.first_face = -1;  // for a brick without any surface; else a count, until it is summed below
    if (!(cubes.crossed_cubes | own.edges[0] | own.edges[1] | own.edges[2])) return;
    own.first_face = 0;
    cubes.for_crossed([&](int, const CubeCase& cube) { own.first_face += cube.triangle_count; });
  });
  int64_t vertices = 0, faces = 0;
  for (const bool owned : {true, false}) {
    for (int brick = 0; brick < grid.size(); ++brick) {
      Numbering& own = numbering[brick];
      if (own.first_face < 0 || tile.holds_brick(grid.coord(brick)) != owned) continue;
      for (int axis = 0; axis < 3; ++axis)
        own.first[axis] = int32_t(vertices), vertices += std::popcount(own.edges[axis]);
      boundary.patches.push_back({brick, own.first[0], int(vertices)});
      if (owned) faces += std::exchange(own.first_face, int32_t(faces));
    }
    if (owned) boundary.owned = int(vertices);
  }
  if (3 * std::max(faces, vertices) > INT32_MAX)
    throw std::invalid_argument("the mesh has over 700 million triangles; use larger voxels");
  boundary.vertices.resize(vertices), boundary.faces.resize(faces);
  boundary.rings.resize(vertices + (-vertices & (Balances::kSize - 1)));
  std::fill(boundary.rings.begin() + vertices, boundary.rings.end(), Ring{});
  return numbering;
}

}  // namespace

Boundary boundary_of(const Grid& grid, const std::vector<Voxels>& solid, const Window& tile) {
  Boundary result;
  const Buffer<Numbering> numbering = number(grid, solid, tile, result);
  parallel_for(result.patches.size(), 256, [&](int patch) {
    const int brick = result.patches[patch].brick;
    const Coord corner = kSide * grid.coord(brick);
    int32_t v = result.patches[patch].begin;
    for (int axis = 0; axis < 3; ++axis)
      for_bits(numbering[brick].edges[axis], [&](int voxel) {
        const Coord lower = corner + offset_in_brick(voxel);
        const auto twice = [&](int k) { return uint16_t(2u * lower[k] + 1 + (k == axis)); };
        result.vertices[v] = {{twice(0), twice(1), twice(2)},
                              uint16_t(voxel),
                              uint16_t(axis),
                              !has(solid[brick], voxel)};
        result.rings[v] = {{v, v, v, v}}, ++v;
      });
  });
  parallel_for(result.patches.size(), 256, [&](int patch) {
    const int brick = result.patches[patch].brick;
    const Cubes cubes(grid, solid, brick);
    const bool owned = tile.holds_brick(grid.coord(brick));
    int64_t face = numbering[brick].first_face;
    cubes.for_crossed([&](int voxel, const CubeCase& cube) {
      int32_t ids[12];
      for (int i = 0; i < cube.vertex_count; ++i) {
        const auto [which, place] = kCornerPlaces[voxel][cube.vertices[i].corner];
        const Numbering& owner = numbering[cubes.bricks[which]];
        const int axis = cube.vertices[i].axis;
        ids[i] = owner.first[axis] + rank(owner.edges[axis], place);
      }
      for (int i = 0; i < cube.vertex_count; ++i)
        result.rings[ids[i]].around[cube.vertices[i].quarter] = ids[cube.vertices[i].next];
      for (int i = 0; owned && i < cube.triangle_count; ++i) {
        const auto [a, b, c] = cube.triangles[i];
        result.faces[face++] = {ids[a], ids[b], ids[c]};
      }
    });
  });
  return result;
}

}  // namespace streetform
