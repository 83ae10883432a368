// The surface between two sets of voxels, by marching cubes. It fixes the mesh's topology.
#pragma once

#include <array>
#include <vector>

#include "volume/bricks.h"

namespace streetform {

// A vertex starts on the face between two voxels.
struct Crossing {
  Coord inner, outer;
};

struct Boundary {
  std::vector<Crossing> vertices;
  std::vector<std::array<int32_t, 3>> faces;
};

// The boundary of the `solid` voxels of each brick. It is open where the grid ends.
Boundary boundary_of(const Grid& grid, const std::vector<Voxels>& solid);

}  // namespace streetform
