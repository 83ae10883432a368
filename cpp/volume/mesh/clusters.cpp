#include "volume/mesh/clusters.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace streetform {
namespace {

using Point = Clusters::Point;

double area(const Point& a, const Point& b, const Point& c) {
  double squares = 0;
  for (const auto& [i, j] : {std::pair{0, 1}, {1, 2}, {2, 0}}) {
    const double cross = (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]);
    squares += cross * cross;
  }
  return std::sqrt(squares) / 2;
}

// The label of two corners, or else of the first; observed if two corners are.
uint8_t majority(int a, int b, int c) {
  return ((b / 2 == c / 2 ? b : a) & ~1) | (a % 2 + b % 2 + c % 2 >= 2);
}

}  // namespace

void Clusters::add(const Piece& piece) {
  const size_t count = piece.vertices.size();
  reserve(cells_.size() + count);
  triangles_.reserve(triangles_.size() + piece.faces.size());
  std::vector<int32_t> cell_of(count);
  for (size_t v = 0; v < count; ++v) {
    Cell cell{.at = {}, .slender = slender_[piece.groups[v]], .count = 1};
    const double scale = (1 + cell.slender) / side_;
    for (int axis = 0; axis < 3; ++axis) {
      const Point &row = rotation_[axis], &p = piece.vertices[v];
      cell.sum[axis] = row[0] * p[0] + row[1] * p[1] + row[2] * p[2];
      const double place = cell.sum[axis] * scale;
      if (!(std::abs(place) < 1e18))
        throw std::invalid_argument("a vertex of the mesh is not finite, or is too far away");
      cell.at[axis] = int64_t(place) - (place < double(int64_t(place)));
      if (!piece.colors.empty()) cell.color[axis] = piece.colors[v][axis];
    }
    cell_of[v] = merge(cell);
  }
  for (const auto& [a, b, c] : piece.faces) {
    if (std::max({size_t(a), size_t(b), size_t(c)}) >= count)
      throw std::invalid_argument("a face of the mesh names a vertex that it does not have");
    const uint8_t group = majority(piece.groups[a], piece.groups[b], piece.groups[c]);
    areas_[group] += area(piece.vertices[a], piece.vertices[b], piece.vertices[c]);
    connect({cell_of[a], cell_of[b], cell_of[c]}, group);
  }
}

void Clusters::coarsen(int doublings) {
  std::vector<Cell> cells = std::exchange(cells_, {});
  const std::vector<Triangle> triangles = std::exchange(triangles_, {});
  side_ = std::ldexp(side_, doublings);
  slots_.clear();
  reserve(cells.size());
  std::vector<int32_t> parent(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    for (int64_t& place : cells[i].at) place >>= doublings;
    parent[i] = merge(cells[i]);
  }
  for (const auto& [corners, previous, group] : triangles)
    connect({parent[corners[0]], parent[corners[1]], parent[corners[2]]}, group);
}

Clusters::Result Clusters::result() const {
  std::array<size_t, kGroups + 1> next{};
  for (const Triangle& triangle : triangles_) ++next[triangle.group + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  Result result;
  result.faces.resize(triangles_.size()), result.groups.resize(triangles_.size());
  for (const auto& [corners, previous, group] : triangles_)
    result.faces[next[group]] = corners, result.groups[next[group]++] = group;

  result.vertices.reserve(cells_.size()), result.colors.reserve(cells_.size());
  std::vector<int32_t> number(cells_.size(), -1);
  for (Face& face : result.faces)
    for (int32_t& corner : face) {
      if (number[corner] < 0) {
        number[corner] = result.vertices.size();
        const Cell& cell = cells_[corner];
        Point& vertex = result.vertices.emplace_back();
        Color& color = result.colors.emplace_back();
        for (int i = 0; i < 3; ++i) {
          vertex[i] = cell.sum[i] / cell.count;
          color[i] = uint8_t(std::min(255.0, cell.color[i] / cell.count + 0.5));
        }
      }
      corner = number[corner];
    }
  return result;
}

void Clusters::reserve(size_t cells) {
  if (slots_.size() > cells + cells / 4) return;
  slots_.assign(std::bit_ceil(cells + cells / 4 + 1), -1);
  cells_.reserve(slots_.size());
  for (size_t i = 0; i < cells_.size(); ++i) slot_of(cells_[i]) = i;
}

int32_t& Clusters::slot_of(const Cell& cell) {
  uint64_t hash = cell.slender;
  for (const int64_t place : cell.at) hash = (std::rotl(hash, 23) ^ place) * 0x9E3779B97F4A7C15u;
  for (hash >>= 32;; ++hash) {
    int32_t& slot = slots_[hash & (slots_.size() - 1)];
    if (slot < 0 || (cells_[slot].at == cell.at && cells_[slot].slender == cell.slender))
      return slot;
  }
}

int32_t Clusters::merge(const Cell& cell) {
  int32_t& slot = slot_of(cell);
  if (slot < 0) slot = cells_.size(), cells_.push_back({cell.at, cell.slender});
  Cell& kept = cells_[slot];
  for (int i = 0; i < 3; ++i) kept.sum[i] += cell.sum[i], kept.color[i] += cell.color[i];
  kept.count += cell.count;
  return slot;
}

// Triangles have no front: the two sides of a wall that is thinner than a cell become one.
void Clusters::connect(Face corners, uint8_t group) {
  const auto [a, b, c] = corners;
  if (a == b || b == c || c == a) return;
  const int32_t low = std::min({a, b, c}), high = std::max({a, b, c});
  corners = {low, a ^ b ^ c ^ low ^ high, high};
  int32_t& last = cells_[low].last_triangle;
  for (int32_t t = last; t >= 0; t = triangles_[t].previous)
    if (triangles_[t].corners == corners) return;
  triangles_.push_back({corners, last, group});
  last = triangles_.size() - 1;
}

}  // namespace streetform
