#include "volume/region.h"

#include <algorithm>

#include "volume/parallel.h"
#include "volume/tune.h"

namespace streetform {
namespace {

// In bricks. Holes up to twice the reach are filled. With less depth, a shaft down to the cut
// face would be cheaper than ground across a hole.
#define kReach int(tune("REACH", 3))
#define kDepth int(tune("DEPTH", 2))
constexpr int kHeadroom = 1;

}  // namespace

void Region::Columns::cover(int x, int y, Span span) {
  const size_t column = index.add({x, y, 0});
  if (column == spans.size()) spans.push_back(span);
  spans[column] = {std::min(spans[column].low, span.low), std::max(spans[column].high, span.high)};
}

Region::Region(const CoordIndex& measured_bricks) {
  Columns measured;
  const int reach = kReach, depth = kDepth;
  for (const Coord& brick : measured_bricks.coords())
    measured.cover(brick.x(), brick.y(), {brick.z() - depth, brick.z() + kHeadroom});
  for (int column = 0; column < measured.index.size(); ++column) {
    Monitor::poll();
    const Coord& centre = measured.index[column];
    for (int x = -reach; x <= reach; ++x)
      for (int y = -reach; y <= reach; ++y)
        if (x * x + y * y <= reach * (reach + 1))
          columns_.cover(centre.x() + x, centre.y() + y, measured.spans[column]);
  }
}

int64_t Region::brick_count() const {
  int64_t count = 0;
  for (const Span& span : columns_.spans) count += span.high - span.low + 1;
  return count;
}

Grid Region::grid() const {
  std::vector<Coord> columns = columns_.index.coords(), bricks;
  std::ranges::sort(columns, lexicographic);
  bricks.reserve(brick_count());
  for (const Coord& column : columns) {
    const Span& span = columns_.spans[columns_.index.find(column)];
    for (int z = span.low; z <= span.high; ++z) bricks.emplace_back(column.x(), column.y(), z);
  }
  return Grid(std::move(bricks));
}

}  // namespace streetform
