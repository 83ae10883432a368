#include "junction/corridors.h"

#include <Eigen/LU>
#include <algorithm>
#include <numeric>

#include "common/parallel.h"

namespace streetform::junction {
namespace {

using Eigen::Array4f;
using Eigen::Vector2f;

using enum Boxes::Channel;
constexpr int kAlong = Boxes::kAlong, kAcross = Boxes::kAcross;

constexpr int kDirections = 30;  // over half a turn
constexpr float kRowMetres = 2;  // a column is a metre
constexpr int kRows = int(2 * kWindow / kRowMetres) + 2, kColumns = int(2 * kWindow) + 4;
constexpr int kRow = kColumns * kChannels;  // floats, in whole blocks
static_assert(kRow % cloned::kBlock == 0);

// The boxes' edges: from the centre, and from the road's edge outwards. Two more lie on the road.
constexpr float kAlongEdges[kAlong + 1] = {-2, 4, 9, 15, 23, 33, 48};
constexpr float kBesideEdges[kAcross - 2] = {1.25f, 2.6f, 4.2f, 6.5f, 10, 16};
constexpr auto kBesideWidths = [] {
  std::array<float, kAcross - 2> widths;
  std::adjacent_difference(kBesideEdges, std::end(kBesideEdges), widths.begin());
  return widths;
}();

// Over a whole turn.
const auto kTableDirections = [] {
  std::array<Vector2f, 2 * kDirections> directions;
  for (int i = 0; i < 2 * kDirections; ++i)
    directions[i] = unit(i * kPi / kDirections).cast<float>();
  return directions;
}();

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

  SF_IN_CLONE Between(float position, int size) {
    position = cloned::clamp(position, 0, size - 1.001f);
    index = int(position), share = position - index;
  }
};

// A square root that is linear near zero, where it would magnify rounding. It keeps the sign.
SF_IN_CLONE float soft_root(float value) {
  return __builtin_copysignf(2 * __builtin_sqrtf(__builtin_fabsf(value) + 0.01f) - 0.2f, value);
}

// An arm in a table's frame: along its rows, and across its columns.
struct InTable {
  float along, across, d_along, d_across, width;
};

// Each stretch of the arm is read as if it ran along the table, about its own middle.
SF_CLONED void read_boxes(const float* table, InTable arm, Boxes* sides) {
  constexpr int kEdges = 2 * kAcross, kStrip = kAcross * kChannels;
  using Cell = float __attribute__((vector_size(4 * kChannels)));
  using Block = float __attribute__((vector_size(4 * cloned::kBlock)));
  const float forward = arm.d_along > 0 ? 1 : -1;
  float edges[kAcross + 1] = {0, arm.width / 4, arm.width / 2}, offsets[kEdges];
  for (int i = 3; i <= kAcross; ++i) edges[i] = edges[2] + kBesideEdges[i - 3];
  alignas(64) float scales[kAcross][kChannels];
  for (int i = 0; i < kAcross; ++i) {
    offsets[i] = forward * edges[i + 1], offsets[kAcross + i] = -offsets[i];
    scales[i][kOccupied] = scales[i][kWall] = 1, scales[i][kFlow] = forward;
    scales[i][kFree] = 1 / (1e-3f + (i < 2 ? edges[1] : kBesideWidths[i - 2]));
  }

  // What lies in each stretch, up to each column that the boxes can reach.
  const Block* rows[kAlong + 1];
  float row_shares[kAlong + 1];
#pragma GCC unroll 8
  for (int i = 0; i <= kAlong; ++i) {
    const Between row((arm.along + kAlongEdges[i] * arm.d_along + kWindow) / kRowMetres, kRows);
    rows[i] = reinterpret_cast<const Block*>(table + row.index * kRow), row_shares[i] = row.share;
  }
  const float start = arm.across + kWindow, end = start + kAlongEdges[kAlong] * arm.d_across;
  constexpr int kInBlock = cloned::kBlock / kChannels, kBlocks = kColumns / kInBlock;
  const int first = Between(cloned::min(start, end) - edges[kAcross], kColumns).index / kInBlock;
  const int last =
      (Between(cloned::max(start, end) + edges[kAcross], kColumns).index + 1) / kInBlock;
  alignas(64) Block strips[kAlong][kBlocks];
  for (int block = first; block <= last; ++block) {
    Block before{};
#pragma GCC unroll 8
    for (int i = 0; i <= kAlong; ++i) {
      const Block low = rows[i][block],
                  here = low + row_shares[i] * (rows[i][block + kBlocks] - low);
      if (i > 0) strips[i - 1][block] = here - before;
      before = here;
    }
  }

  // The same up to each edge, from the arm's middle outwards.
  alignas(64) int columns[kAlong][2 * kEdges];
  alignas(64) float shares[kAlong][2 * kEdges];
  for (int stretch = 0; stretch < kAlong; ++stretch) {
    const float axis = start + (kAlongEdges[stretch] + kAlongEdges[stretch + 1]) / 2 * arm.d_across;
#pragma omp simd
    for (int i = 0; i < kEdges; ++i) {
      const float place = cloned::clamp(axis + offsets[i], 0, kColumns - 1.001f);
      columns[stretch][i] = int(place), shares[stretch][i] = place - int(place);
    }
    const Between on_axis(axis, kColumns);
    columns[stretch][kEdges] = on_axis.index, shares[stretch][kEdges] = on_axis.share;
  }
  alignas(64) Cell sums[2][kAlong][kAcross + 1];
  for (int stretch = 0; stretch < kAlong; ++stretch)
#pragma GCC unroll 17
    for (int i = 0; i <= kEdges; ++i) {
      const Cell* cell = reinterpret_cast<const Cell*>(strips[stretch]) + columns[stretch][i];
      const Cell sum = cell[0] + shares[stretch][i] * (cell[1] - cell[0]);
      if (i < kEdges)
        sums[i / kAcross][stretch][i % kAcross + 1] = sum;
      else
        sums[0][stretch][0] = sums[1][stretch][0] = sum;
    }

  for (int side = 0; side < 2; ++side)
#pragma GCC unroll 6
    for (int stretch = 0; stretch < kAlong; ++stretch) {
      const float per_metre = 1 / (kAlongEdges[stretch + 1] - kAlongEdges[stretch]);
      const float* up_to = reinterpret_cast<const float*>(sums[side][stretch]);
      const float* scale = reinterpret_cast<const float*>(scales);
#pragma omp simd
      for (int i = 0; i < kStrip; ++i) {
        const float sign = side == 0 || i % kChannels == kFlow ? per_metre : -per_metre;
        const float amount = (up_to[i + kChannels] - up_to[i]) * (scale[i] * sign);
        sides[side].values[stretch * kStrip + i] =
            i % kChannels == kFree ? amount : soft_root(amount);
      }
    }
}

}  // namespace

struct alignas(64) Corridors::Table {
  Array4f cells[kRows * kColumns];  // along, across; the channels
};

Corridors::Corridors(const OccupancyGrid& grid, const Traffic& flow)
    : tables_(new Table[kDirections]) {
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

  parallel_for(kDirections, 1, [&](int direction) {
    Array4f* table = tables_[direction].cells;
    std::fill_n(table, kRows * kColumns, Array4f::Zero());
    const Vector2f u = kTableDirections[direction], twice = kTableDirections[2 * direction];
    const auto cell = [&](const Vector2f& p) -> Array4f& {
      return table[(int((u.dot(p) + kWindow) / kRowMetres) + 1) * kColumns +
                   int(u.x() * p.y() - u.y() * p.x() + kWindow) + 1];
    };
    for (const Vector2f& position : free) cell(position)[kFree] += area;
    for (const auto& [position, line] : obstacles) {
      const float along = std::max(0.f, line.dot(twice));
      cell(position) += area * Array4f(1, 0, 4 * along * along * along, 0);
    }
    for (int group = 0; group < flow.size(); ++group) {
      const auto [x, y, dx, dy] = flow.point(group, 0);
      if (x * x + y * y < kWindow * kWindow)
        cell({x, y})[kFlow] +=
            std::min(flow.counts[group] - 0.6f, 3.f) * std::pow(u.dot(Vector2f(dx, dy)), 15.f);
    }
    for (int row = 1; row < kRows; ++row) {
      Array4f sum = Array4f::Zero();
      for (Array4f *at = table + row * kColumns, *end = at + kColumns; at < end; ++at)
        sum += *at, *at = sum + at[-kColumns];
    }
  });
}

void Corridors::read(const PlainLayout& layout, int arm, std::array<Boxes, 2>& sides) const {
  const int nearest = int(std::rint(layout.heading[arm] * float(kDirections / kPi)));
  const int direction = (nearest + 2 * kDirections) % kDirections;
  const float x = kTableDirections[direction].x(), y = kTableDirections[direction].y();
  const float dx = layout.dx[arm], dy = layout.dy[arm];
  read_boxes(tables_[direction].cells[0].data(),
             {x * layout.x + y * layout.y, x * layout.y - y * layout.x, x * dx + y * dy,
              x * dy - y * dx, layout.width[arm]},
             sides.data());
}

}  // namespace streetform::junction
