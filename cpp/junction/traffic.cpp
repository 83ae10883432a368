#include "junction/traffic.h"

#include <algorithm>

namespace streetform::junction {

using cloned::kBlock;

Traffic::Traffic(std::span<const Point> given, const Eigen::ArrayXf& counts)
    : points(int(given.size() / std::max<size_t>(counts.size(), 1))),
      blocks((counts.size() + kBlock - 1) / kBlock * points),
      counts(counts),
      lengths(Eigen::ArrayXf::Zero(counts.size())) {
  for (int at = 0; at < std::ssize(given); ++at) {
    const int group = at / points, i = group % kBlock;
    Block& block = blocks[group / kBlock * points + at % points];
    const auto [x, y, dx, dy] = given[at];
    block.x[i] = x, block.y[i] = y, block.dx[i] = dx, block.dy[i] = dy;
    if (at % points > 0) lengths[group] += std::hypot(x - given[at - 1].x, y - given[at - 1].y);
  }
}

Traffic::Point Traffic::point(int group, int index) const {
  const Block& block = blocks[group / kBlock * points + index];
  const int i = group % kBlock;
  return {block.x[i], block.y[i], block.dx[i], block.dy[i]};
}

}  // namespace streetform::junction
