#include "volume/mesh/cube_cases.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

namespace streetform {
namespace {

constexpr int kEdges = 24;  // an edge is 3 * its lower corner + its axis
using CubeTriangle = std::array<uint8_t, 3>;

int corner_bit(int axis) { return 4 >> axis; }
int edge_between(int a, int b) { return 3 * (a & b) + 2 - std::countr_zero(unsigned(a ^ b)); }

bool on_one_face(int a, int b) {
  for (int axis = 0; axis < 3; ++axis)
    if (axis != a % 3 && axis != b % 3 && !((a / 3 ^ b / 3) & corner_bit(axis))) return true;
  return false;
}

// For each edge that the surface crosses, the next along the surface's rim. On each face the rim
// cuts off the empty corners, so that solid voxels that touch diagonally stay joined.
std::array<int, kEdges> rim(int solid) {
  std::array<int, kEdges> next;
  next.fill(-1);
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2, u = corner_bit((axis + 1) % 3), v = corner_bit((axis + 2) % 3);
    const int base = face % 2 * corner_bit(axis);
    std::array ring{base, base + u, base + u + v, base + v};
    if (face % 2) std::ranges::reverse(ring);
    const auto is_solid = [&](int i) { return solid >> ring[i % 4] & 1; };
    for (int leave = 0; leave < 4; ++leave) {
      if (!is_solid(leave) || is_solid(leave + 1)) continue;
      int enter = leave + 1;
      while (!is_solid(enter + 1)) ++enter;
      next[edge_between(ring[leave], ring[(leave + 1) % 4])] =
          edge_between(ring[enter % 4], ring[(enter + 1) % 4]);
    }
  }
  return next;
}

// Finds a triangulation with no diagonal in a face, where the next cube could have it too.
bool triangulate(std::span<const uint8_t> loop, std::vector<CubeTriangle>& triangles) {
  const size_t last = loop.size() - 1, before = triangles.size();
  for (size_t apex = 1; apex < last; ++apex) {
    if (apex > 1 && on_one_face(loop[0], loop[apex])) continue;
    if (apex + 1 < last && on_one_face(loop[apex], loop[last])) continue;
    triangles.push_back({loop[0], loop[apex], loop[last]});
    if (triangulate(loop.first(apex + 1), triangles) && triangulate(loop.subspan(apex), triangles))
      return true;
    triangles.resize(before);
  }
  return last < 2;
}

// A cube lies on the high side of its edges that start at a low corner.
int quarter(int edge, int solid) {
  const int corner = edge / 3, axis = edge % 3;
  const bool u = corner & corner_bit((axis + 1) % 3), v = corner & corner_bit((axis + 2) % 3);
  const int seen_from_ahead = 2 * v + (u != v);
  return solid >> corner & 1 ? seen_from_ahead : 3 - seen_from_ahead;
}

CubeCase cube_case(int solid) {
  CubeCase cube{};
  const std::array<int, kEdges> next = rim(solid);
  std::array<uint8_t, kEdges> numbers{};
  for (int edge = 0; edge < kEdges; ++edge)
    if (next[edge] >= 0) numbers[edge] = cube.vertex_count++;
  std::array<int, kEdges> left = next;
  std::vector<CubeTriangle> triangles;
  for (int start = 0; start < kEdges; ++start) {
    std::vector<uint8_t> loop;
    for (int edge = start; left[edge] >= 0; edge = std::exchange(left[edge], -1)) {
      loop.push_back(uint8_t(edge));
      cube.vertices[numbers[edge]] = {uint8_t(edge / 3), uint8_t(edge % 3), numbers[next[edge]],
                                      uint8_t(quarter(edge, solid))};
    }
    if (!loop.empty()) triangulate(loop, triangles);
  }
  for (const auto& [a, b, c] : triangles)
    cube.triangles[cube.triangle_count++] = {numbers[a], numbers[b], numbers[c]};
  return cube;
}

}  // namespace

const std::array<CubeCase, 256>& cube_cases() {
  static const auto cases = [] {
    std::array<CubeCase, 256> cases;
    for (int solid = 0; solid < 256; ++solid) cases[solid] = cube_case(solid);
    return cases;
  }();
  return cases;
}

}  // namespace streetform
