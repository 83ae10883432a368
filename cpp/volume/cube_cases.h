// The triangles of marching cubes, for each way in which a cube's corners can be solid.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace streetform {

// Corner c of a cube lies at (c >> 2, c >> 1 & 1, c & 1). An edge is 3 * its lower corner + axis.
using CubeTriangle = std::array<uint8_t, 3>;

// Indexed by the set of solid corners. Triangles are counter-clockwise seen from outside the
// solid, and those of neighbouring cubes join into a manifold without cracks.
const std::array<std::vector<CubeTriangle>, 256>& cube_cases();

}  // namespace streetform
