// Flow and tracks, laid out for the cloned loops.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "common/cloned.h"

namespace streetform::junction {

// Groups of like observations. Each has a few points with directions: a track several, flow one.
struct Traffic {
  struct Point {
    float x, y, dx, dy;
  };

  // The same point of several groups.
  struct alignas(64) Block {
    float x[cloned::kBlock], y[cloned::kBlock], dx[cloned::kBlock], dy[cloned::kBlock];
  };

  // The points are by group, and then in driving order.
  Traffic(std::span<const Point> points, const Eigen::ArrayXf& counts);

  int size() const { return int(counts.size()); }
  Point point(int group, int index) const;

  int points;                 // of each group
  std::vector<Block> blocks;  // by groups, then point; the last groups are padding
  Eigen::ArrayXf counts, lengths;
};

}  // namespace streetform::junction
