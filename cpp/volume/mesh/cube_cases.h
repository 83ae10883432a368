// The polygons of marching cubes, for each way in which a cube's corners can be solid.
#pragma once

#include <array>
#include <cstdint>

namespace streetform {

// Corner c of a cube lies at (c >> 2, c >> 1 & 1, c & 1). Triangles are counter-clockwise seen from
// outside the solid, and those of neighbouring cubes join into a manifold without cracks.
struct CubeCase {
  struct Vertex {
    uint8_t corner, axis;  // of its edge
    uint8_t next;          // the vertex after it in its polygon
    uint8_t quarter;       // which of the four cubes around the edge this is, counter-clockwise
  };
  uint8_t vertex_count, triangle_count;
  Vertex vertices[12];
  std::array<uint8_t, 3> triangles[10];
};

// Indexed by the set of solid corners.
const std::array<CubeCase, 256>& cube_cases();

}  // namespace streetform
