// Flow and tracks, and how well they follow a layout's lanes.
#pragma once

#include <span>
#include <vector>

#include "junction/lanes.h"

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

class TrafficLikelihood {
 public:
  TrafficLikelihood(const Traffic& traffic, const LogLaneParameters& logs);

  // Each group follows the lane that fits it best, or none. Taking the best, not the sum, means
  // that an arm neither gains nor loses by how many lanes it has. A track chooses between the two
  // lanes that fit its ends best. Adds the traffic on each arm to `by_arm`.
  float log_likelihood(const PlainLayout& layout, ArmTraffic& by_arm) const;

  // Each group's density on a lane, over that as an outlier.
  Eigen::ArrayXf odds(const PlainLayout& layout, int from, int to) const;

  // What the groups of one block count for.
  struct alignas(64) Worth {
    float weight[cloned::kBlock], inverse_outlier[cloned::kBlock], amount[cloned::kBlock];
  };

 private:
  const Traffic& traffic_;
  LaneParameters parameters_;
  std::vector<Worth> worths_;
};

}  // namespace streetform::junction
