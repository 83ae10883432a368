#include "junction/corridors.h"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>

#include "junction/loops.h"

namespace streetform::junction {
namespace {

using Eigen::Array4f;
using Eigen::Vector2f;

enum Channel { kOccupied, kFree, kWall, kFlow };

constexpr int kDirections = 30;  // over half a turn
constexpr float kRowMetres = 2;  // a column is a metre
constexpr int kRows = int(2 * kWindow / kRowMetres) + 2, kColumns = int(2 * kWindow) + 2;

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
    position = std::clamp(position, 0.f, size - 1.001f);
    index = int(position), share = position - index;
  }
};

}  // namespace

Corridors::Corridors(const OccupancyGrid& grid, std::span<const FlowBin> flow)
    : tables_(kDirections * kRows * kColumns, Array4f::Zero()) {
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

  for (int direction = 0; direction < kDirections; ++direction) {
    Array4f* table = &tables_[direction * kRows * kColumns];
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
  }
}

// Each stretch of the arm is read from the table of the nearest direction, about its own middle.
std::array<Corridors::Side, 2> Corridors::sides(const Vector2f& center, const Arm& arm) const {
  const int nearest = int(std::round(wrapped(arm.heading) / kPi * kDirections)) + 2 * kDirections;
  const int direction = nearest % kDirections;
  const float forward = nearest / kDirections % 2 ? -1 : 1;
  const Array4f* table = &tables_[direction * kRows * kColumns];
  const Vector2f u = table_direction(direction), heading = arm.direction();

  float across[kAcross + 1] = {0, float(arm.width) / 4, float(arm.width) / 2};
  for (int i = 3; i <= kAcross; ++i) across[i] = across[2] + kBesideEdges[i - 3];

  // Per metre of the arm: four amounts for each box, then for each its free space, per metre
  // across.
  constexpr int kBoxes = kAlong * kAcross;
  std::array<Side, 2> sides;
  std::array<Array4f, kColumns> strip;
  for (int stretch = 0; stretch < kAlong; ++stretch) {
    const float length = kAlongEdges[stretch + 1] - kAlongEdges[stretch];
    const Vector2f middle = center + (kAlongEdges[stretch] + length / 2) * heading;
    const Between near((u.dot(middle) - length / 2 + kWindow) / kRowMetres, kRows);
    const Between far((u.dot(middle) + length / 2 + kWindow) / kRowMetres, kRows);
    const float axis = cross(u, middle) + kWindow;
    const int first = Between(axis - across[kAcross], kColumns).index;
    const int last = Between(axis + across[kAcross], kColumns).index + 1;
    rows_between(table[near.index * kColumns + first].data(), near.share,
                 table[far.index * kColumns + first].data(), far.share, 4 * kColumns,
                 4 * (last - first + 1), strip[first].data());
    const auto up_to = [&](float offset) -> Array4f {
      const Between column(axis + offset, kColumns);
      return strip[column.index] + column.share * (strip[column.index + 1] - strip[column.index]);
    };
    for (int side = 0; side < 2; ++side) {
      const float outward = side == 0 ? forward : -forward;
      Array4f inner = up_to(0);
      for (int step = 0, box = stretch * kAcross; step < kAcross; ++step, ++box) {
        const Array4f outer = up_to(outward * across[step + 1]);
        const Array4f amount = (outer - inner) * (outward / length);
        sides[side].segment<4>(4 * box) = Array4f(
            amount[kOccupied], amount[kWall], -outward * amount[kFlow], outward * amount[kFlow]);
        sides[side][4 * kBoxes + box] = amount[kFree] / (across[step + 1] - across[step] + 1e-3f);
        inner = outer;
      }
    }
  }
  for (Side& side : sides) soft_roots(side.data(), 4 * kBoxes);
  return sides;
}

}  // namespace streetform::junction
