#include "volume/region.h"

#include <algorithm>

#include "common/parallel.h"

namespace streetform {
namespace {

// In bricks. Holes up to twice the reach are filled.
constexpr int kReach = 4;
constexpr int kMargin = 1;  // above and below

}  // namespace

void Region::Columns::cover(int x, int y, Span span) {
  const size_t column = index.add({x, y, 0});
  if (column == spans.size()) spans.push_back(span);
  Span& own = spans[column];
  if (span.low <= own.low) own.floor = span.floor || (own.floor && span.low == own.low);
  own.low = std::min(own.low, span.low), own.high = std::max(own.high, span.high);
}

Region::Region(const Measurements& measurements, const Window& window) {
  Columns measured;
  for (int index = 0; index < measurements.bricks().size(); ++index) {
    float upward = 0;
    measurements.for_brick(index,
                           [&](const Coord&, const Measurement& cell) { upward += cell.view.z(); });
    const Coord& brick = measurements.bricks()[index];
    measured.cover(brick.x(), brick.y(), {brick.z() - kMargin, brick.z() + kMargin, upward > 0});
  }
  for (int column = 0; column < measured.index.size(); ++column) {
    Monitor::poll();
    const Coord& centre = measured.index[column];
    for (int x = -kReach; x <= kReach; ++x)
      for (int y = -kReach; y <= kReach; ++y)
        if (x * x + y * y <= kReach * (kReach + 1) && window.holds_brick(centre + Coord(x, y, 0)))
          columns_.cover(centre.x() + x, centre.y() + y, measured.spans[column]);
  }
}

int64_t Region::brick_count(const Window& within) const {
  int64_t count = 0;
  for (int column = 0; column < columns_.index.size(); ++column)
    if (within.holds_brick(columns_.index[column]))
      count += columns_.spans[column].high - columns_.spans[column].low + 1;
  return count;
}

bool Region::is_floor(const Coord& brick) const {
  const Span& span = columns_.spans[columns_.index.find({brick.x(), brick.y(), 0})];
  return span.floor && span.low == brick.z();
}

Grid Region::grid() const {
  std::vector<Coord> columns = columns_.index.coords(), bricks;
  std::ranges::sort(columns, lexicographic);
  for (const Coord& column : columns) {
    const Span& span = columns_.spans[columns_.index.find(column)];
    for (int z = span.low; z <= span.high; ++z) bricks.emplace_back(column.x(), column.y(), z);
  }
  return Grid(std::move(bricks));
}

}  // namespace streetform
