#include "junction/corridors.h"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>

#include "common/parallel.h"
#include "junction/loops.h"

namespace streetform::junction {
namespace {

using Eigen::Array4f;
using Eigen::Vector2f;

enum Channel { kOccupied, kFree, kWall, kFlow };

constexpr int kDirections = 30;  // over half a turn
constexpr float kRowMetres = 2;  // a column is a metre
constexpr int kRows = int(2 * kWindow / kRowMetres) + 2, kColumns = int(2 * kWindow) + 2;
constexpr int kPadding = 3;  // rows are read four columns at a time

// The boxes' edges: from the centre, and from the road's edge outwards. Two more lie on the road.
constexpr float kAlongEdges[Corridors::kAlong + 1] = {-2, 4, 9, 15, 23, 33, 48};
constexpr float kBesideEdges[Corridors::kAcross - 2] = {1.25f, 2.6f, 4.2f, 6.5f, 10, 16};

Vector2f table_direction(int index) { return Arm{index * kPi / kDirections, 0}.direction(); }

struct Obstacle {
  Vector2f position;
  Vector2f line;  // (cos, sin) of twice the angle of the line that it lies in, times its clarity
};

Vector2f line_through(const OccupancyGrid& grid, int row, int column) {
  constexpr int kReach = 3;
  Vector2f sum = Vector2f::Zero();
  float total = 2;  // a few cells make no line
  for (int r = std::max(row - kReach, 0); r <= std::min<int>(row + kReach, grid.cells.rows() - 1);
       ++r)
    for (int c = std::max(column - kReach, 0);
         c <= std::min<int>(column + kReach, grid.cells.cols() - 1); ++c) {
      const int x = c - column, y = r - row;
      if (grid.cells(r, c) != 1 || x * x + y * y > kReach * (kReach + 1)) continue;
      const Vector2f to = grid.position.leftCols<2>() * Vector2f(x, y);
      sum += Vector2f(to.x() * to.x() - to.y() * to.y(), 2 * to.x() * to.y());
      total += to.squaredNorm();
    }
  return sum / total;
}

// A position between two entries of a table.
struct Between {
  int index;
  float share;

  Between(float position, int size) {
    position = position > 0 ? position : 0;
    position = position < size - 1.001f ? position : size - 1.001f;
    index = int(position), share = position - index;
  }
};

}  // namespace

Corridors::Corridors(const OccupancyGrid& grid, std::span<const FlowBin> flow)
    : tables_(kDirections * kRows * kColumns + kPadding) {
  std::vector<Vector2f> free;
  std::vector<Obstacle> obstacles;
  for (int row = 0; row < grid.cells.rows(); ++row)
    for (int column = 0; column < grid.cells.cols(); ++column) {
      if (grid.cells(row, column) < 0) continue;
      const Vector2f position = grid.position * Eigen::Vector3f(column, row, 1);
      if (!(position.squaredNorm() < kWindow * kWindow)) continue;
      if (grid.cells(row, column) == 0)
        free.push_back(position);
      else
        obstacles.push_back({position, line_through(grid, row, column)});
    }
  const float area = std::abs(grid.position.leftCols<2>().determinant());

  std::fill_n(tables_.rbegin(), kPadding, Array4f::Zero());
  parallel_for(kDirections, 1, [&](int direction) {
    Array4f* table = &tables_[direction * kRows * kColumns];
    std::fill_n(table, kRows * kColumns, Array4f::Zero());
    const Vector2f u = table_direction(direction), twice = table_direction(2 * direction);
    const auto cell = [&](const Vector2f& p) -> Array4f& {
      return table[(int((u.dot(p) + kWindow) / kRowMetres) + 1) * kColumns +
                   int(cross(u, p) + kWindow) + 1];
    };
    for (const Vector2f& position : free) cell(position)[kFree] += area;
    for (const auto& [position, line] : obstacles) {
      const float along = std::max(0.f, line.dot(twice));
      cell(position) += area * Array4f(1, 0, 4 * along * along * along, 0);
    }
    for (const FlowBin& bin : flow)
      if (bin.position.squaredNorm() < kWindow * kWindow)
        cell(bin.position)[kFlow] +=
            std::min(bin.count - 0.6f, 3.f) * std::pow(u.dot(bin.direction), 15.f);
    for (int row = 1; row < kRows; ++row) {
      Array4f sum = Array4f::Zero();
      for (Array4f *at = table + row * kColumns, *end = at + kColumns; at < end; ++at)
        sum += *at, *at = sum + at[-kColumns];
    }
  });
}

// Each stretch of the arm is read from the table of the nearest direction, about its own middle.
std::array<Corridors::Side, 2> Corridors::sides(const Vector2f& center, const Arm& arm) const {
  const int nearest = int(std::rint(wrapped(arm.heading) / kPi * kDirections)) + 2 * kDirections;
  const int direction = nearest % kDirections;
  const float forward = nearest / kDirections % 2 ? -1 : 1;
  const Array4f* table = &tables_[direction * kRows * kColumns];
  const Vector2f u = table_direction(direction), heading = arm.direction();

  float across[kAcross + 1] = {0, float(arm.width) / 4, float(arm.width) / 2};
  for (int i = 3; i <= kAcross; ++i) across[i] = across[2] + kBesideEdges[i - 3];

  float per_metre[kAcross];
  for (int i = 0; i < kAcross; ++i) per_metre[i] = 1 / (across[i + 1] - across[i] + 1e-3f);

  // Per metre of the arm: four amounts for each box, then for each its free space, per metre
  // across.
  constexpr int kBoxes = kAlong * kAcross;
  std::array<Side, 2> sides;
  // All the strips are fetched before any is read, so that the waits for memory overlap.
  alignas(64) Array4f strips[kAlong][kColumns + kPadding];
  float axes[kAlong];
  for (int stretch = 0; stretch < kAlong; ++stretch) {
    const float length = kAlongEdges[stretch + 1] - kAlongEdges[stretch];
    const Vector2f middle = center + (kAlongEdges[stretch] + length / 2) * heading;
    const Between near((u.dot(middle) - length / 2 + kWindow) / kRowMetres, kRows);
    const Between far((u.dot(middle) + length / 2 + kWindow) / kRowMetres, kRows);
    const float axis = axes[stretch] = cross(u, middle) + kWindow;
    const int first = Between(axis - across[kAcross], kColumns).index;
    const int last = Between(axis + across[kAcross], kColumns).index + 1;
    rows_between(table[near.index * kColumns + first].data(), near.share,
                 table[far.index * kColumns + first].data(), far.share, 4 * kColumns,
                 (last - first + 4) / 4 * kLayerBlock, strips[stretch][first].data());
  }
  for (int stretch = 0; stretch < kAlong; ++stretch) {
    const float length = kAlongEdges[stretch + 1] - kAlongEdges[stretch], axis = axes[stretch];
    const Array4f* strip = strips[stretch];
    const auto up_to = [&](int column, float share) -> Array4f {
      return strip[column] + share * (strip[column + 1] - strip[column]);
    };
    const Between on_axis(axis, kColumns);
    for (int side = 0; side < 2; ++side) {
      const float outward = side == 0 ? forward : -forward;
      int columns[kAcross];
      float shares[kAcross];
#pragma omp simd
      for (int step = 0; step < kAcross; ++step) {
        const Between edge(axis + outward * across[step + 1], kColumns);
        columns[step] = edge.index, shares[step] = edge.share;
      }
      const Array4f scale = Array4f(outward, outward, -1, 1) / length;
      Array4f inner = up_to(on_axis.index, on_axis.share);
#pragma GCC unroll 8
      for (int step = 0; step < kAcross; ++step) {
        const int box = stretch * kAcross + step;
        const Array4f outer = up_to(columns[step], shares[step]), amount = outer - inner;
        sides[side].segment<4>(4 * box) =
            scale * Array4f(amount[kOccupied], amount[kWall], amount[kFlow], amount[kFlow]);
        sides[side][4 * kBoxes + box] = amount[kFree] * (scale[0] * per_metre[step]);
        inner = outer;
      }
    }
  }
  for (Side& side : sides) soft_roots(side.data(), 4 * kBoxes);
  return sides;
}

}  // namespace streetform::junction
