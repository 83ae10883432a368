// The surface between two sets of voxels, by marching cubes. It fixes the mesh's topology.
#pragma once

#include <array>
#include <vector>

#include "common/buffer.h"
#include "volume/window.h"

namespace streetform {

// A vertex starts on the face between a voxel and the next one along an axis.
struct Crossing {
  // Twice the start, modulo 2^16, which is enough for the way to a neighbour.
  uint16_t twice[3];
  uint16_t voxel : 6, axis : 2;
  uint16_t inward : 1;  // whether the next voxel is the solid one
};

// A vertex belongs to the brick of its lower voxel, and a face to that of its cube's lowest corner.
struct Boundary {
  struct Patch {
    int brick, begin, end;  // its vertices
  };
  std::vector<Patch> patches;  // those in the tile come first
  int owned;                   // the vertices in the tile
  Buffer<Crossing> vertices;
  Buffer<Ring> rings;                    // filled up to a multiple of Balances::kSize
  Buffer<std::array<int32_t, 3>> faces;  // only the tile's
};

// The boundary of the `solid` voxels of each brick. It is open where the grid ends.
Boundary boundary_of(const Grid& grid, const std::vector<Voxels>& solid, const Window& tile);

}  // namespace streetform
