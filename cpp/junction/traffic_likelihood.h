// How well flow and tracks follow a layout's lanes.
#pragma once

#include "junction/lanes.h"
#include "junction/traffic.h"

namespace streetform::junction {

class TrafficLikelihood {
 public:
  TrafficLikelihood(const Traffic& traffic, const LogLaneParameters& logs);

  // Each group follows the lane that fits it best, or none. Taking the best, not the sum, means
  // that an arm neither gains nor loses by how many lanes it has. Of the two lanes between a pair
  // of arms, only the one that leads the group's way is tried, and a track chooses between the two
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
