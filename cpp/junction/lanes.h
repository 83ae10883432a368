// The lanes between the arms, and how well traffic follows them.
#pragma once

#include <vector>

#include "junction/layout.h"

namespace streetform::junction {

// Learned, as logarithms, once for flow and once for tracks. "Near" is the turn across no traffic.
struct LaneParameters {
  float straight_offset, near_offset, far_offset;  // from the middle, as shares of the width
  float spread_per_width, spread, spread_per_metre, spread_in_turn;  // across the lane
  float one_way;                                       // the weight of traffic over the whole width
  float sharpness, sharpness_in_turn, blur_per_metre;  // of the direction: 1 / its variance
  float near_radius, near_radius_per_width, far_radius, far_radius_per_width;
  float turning;                    // the weight of a right-angle turn against going straight
  float stray_point;                // the least density of a point
  float outlier, outlier_by_count;  // the density of a point that follows no lane
  float weight, weight_by_count, half_length;  // temper a group by its count and length
};

constexpr int kLaneParameters = sizeof(LaneParameters) / sizeof(float);
using LogLaneParameters = Eigen::Array<float, kLaneParameters, 1>;

inline LaneParameters from_logs(const LogLaneParameters& logs) {
  LaneParameters parameters;
  LogLaneParameters::Map(&parameters.straight_offset) = logs.exp();
  return parameters;
}

using Directions = std::array<Eigen::Vector2f, kMostArms>;

inline Directions directions_of(const Layout& layout) {
  Directions directions;
  for (int i = 0; i < layout.count; ++i) directions[i] = layout.arms[i].direction();
  return directions;
}

// In along one arm and out along another. It runs beside a reference line: the two arms' middles,
// joined by a circular arc.
struct Lane {
  Lane(const Layout& layout, const Directions& directions, int from, int to,
       const LaneParameters& parameters);

  // Points from `length` before the centre to as far after it.
  Eigen::MatrixX2f curve(float length, int points) const;

  Eigen::Vector2f center, from, to;  // the arms' directions, away from the centre
  Eigen::Vector2f pivot;             // the arc's centre, from the junction's
  float left;                        // 1 for a left turn, -1 for a right one
  float radius, tangent;             // the arc starts `tangent` from the centre
  float offset, from_width, to_width, weight;
};

// Groups of like observations. Each has a few points with directions: a track several, flow one.
struct Traffic {
  static constexpr int kPadding = 16;
  using Columns = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic>;  // group, point

  Columns x, y, dx, dy;  // the rows are padded to a multiple of kPadding
  Eigen::ArrayXf counts, lengths;

  int size() const { return int(counts.size()); }
};

// How much traffic comes in and goes out along each arm.
using ArmTraffic = Eigen::Array<float, 2, kMostArms>;

class TrafficLikelihood {
 public:
  TrafficLikelihood(const Traffic& traffic, const LogLaneParameters& logs);

  // Each group follows the lane that fits it best, or none. Taking the best, not the sum, means
  // that an arm neither gains nor loses by how many lanes it has.
  float log_likelihood(const Layout& layout, ArmTraffic* by_arm) const;

  // By each group's density on a lane, over that as an outlier. `product` has the padded length.
  void multiply_by_odds(const Lane& lane, float* product) const;
  const LaneParameters& parameters() const { return parameters_; }

 private:
  const Traffic& traffic_;
  LaneParameters parameters_;
  Eigen::ArrayXf weights_, inverse_outlier_, amounts_;  // the last two are padded
};

}  // namespace streetform::junction
