// Simplifies a mesh that arrives in pieces, by merging the vertices in each cell of a grid.
// Rossignac and Borrel, Multi-resolution 3D approximations for rendering complex scenes, 1993.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace streetform {

class Clusters {
 public:
  using Point = std::array<double, 3>;
  using Color = std::array<uint8_t, 3>;
  using Face = std::array<int32_t, 3>;
  // A group is twice the label, plus one if the surface is observed.
  static constexpr int kGroups = 256;

  struct Piece {
    std::span<const Point> vertices;
    std::span<const uint8_t> groups;  // per vertex
    std::span<const Color> colors;    // per vertex, or none
    std::span<const Face> faces;
  };

  // The faces are in the order of their groups, and the vertices in the order of their first use.
  struct Result {
    std::vector<Point> vertices;
    std::vector<Color> colors;
    std::vector<Face> faces;
    std::vector<uint8_t> groups;  // per face
  };

  // Positions are turned by `rotation`. Groups that are `slender` get cells of half the side.
  Clusters(const std::array<Point, 3>& rotation, double side,
           const std::array<bool, kGroups>& slender)
      : rotation_(rotation), side_(side), slender_(slender) {}

  void add(const Piece& piece);
  // As if every piece had been added with cells 2^doublings times as wide.
  void coarsen(int doublings);
  Result result() const;

  double side() const { return side_; }
  size_t size() const { return std::max(cells_.size(), triangles_.size()); }
  // Of each group, in the pieces as they were given.
  const std::array<double, kGroups>& areas() const { return areas_; }

 private:
  struct Cell {
    std::array<int64_t, 3> at;
    bool slender;
    int32_t last_triangle = -1;  // of those whose lowest corner this is
    Point sum{};
    double count = 0;
    std::array<float, 3> color{};
  };
  struct Triangle {
    Face corners;
    int32_t previous;
    uint8_t group;
  };

  void reserve(size_t cells);
  int32_t& slot_of(const Cell& cell);
  int32_t merge(const Cell& cell);
  void connect(Face corners, uint8_t group);

  std::array<Point, 3> rotation_;
  double side_;
  std::array<bool, kGroups> slender_;
  std::array<double, kGroups> areas_{};
  std::vector<Cell> cells_;
  std::vector<int32_t> slots_;  // an open hash table of indices into cells_
  std::vector<Triangle> triangles_;
};

}  // namespace streetform
