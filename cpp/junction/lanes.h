// The lanes between the arms.
#pragma once

#include "common/cloned.h"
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

// In along one arm and out along another. It runs beside a reference line: the two arms' middles,
// joined by a circular arc. Positions are from the junction's centre.
struct Lane {
  float from_x, from_y, to_x, to_y;  // the arms' directions, away from the centre
  float pivot_x, pivot_y;            // the arc's centre
  float left;                        // 1 for a left turn, -1 for a right one
  float radius, tangent;             // the arc starts `tangent` from the centre
  float offset;                      // to the right of the reference line, as a share of the width
  float width, widening, blend;      // the width changes by `widening` over 1 / `blend` metres
  float weight;

  // At a point that is so far out along the first arm, and along the second.
  SF_IN_CLONE float width_at(float before, float after) const {
    return width + widening * cloned::clamp((after - before) * blend, -0.5f, 0.5f);
  }
};

SF_IN_CLONE Lane lane_between(const PlainLayout& layout, int from, int to,
                              const LaneParameters& p) {
  constexpr float kLongestTangent = 30;
  constexpr float kBlend = 10;  // metres over which the width changes, beyond the arc
  Lane lane;
  lane.from_x = layout.dx[from], lane.from_y = layout.dy[from];
  lane.to_x = layout.dx[to], lane.to_y = layout.dy[to];
  lane.width = (layout.width[from] + layout.width[to]) / 2;
  lane.widening = layout.width[to] - layout.width[from];
  const float sine = lane.to_x * lane.from_y - lane.to_y * lane.from_x;  // of the angle turned
  const float cosine = -lane.from_x * lane.to_x - lane.from_y * lane.to_y;
  const float sharp = cloned::min(1 - cosine, 1.f), back = cloned::min(cosine, 0.f);
  const bool far = sine > 0;
  lane.left = far ? 1 : -1;
  lane.offset = p.straight_offset +
                sharp * (cloned::select(far, p.far_offset, p.near_offset) - p.straight_offset);
  const float radius = cloned::select(far, p.far_radius + p.far_radius_per_width * lane.width,
                                      p.near_radius + p.near_radius_per_width * lane.width);
  const float half_tangent = __builtin_fabsf(sine) / cloned::max(1 + cosine, 1e-6f);
  lane.radius = cloned::min(radius, kLongestTangent / (half_tangent + 1e-6f));
  lane.tangent = lane.radius * half_tangent;
  lane.pivot_x = lane.tangent * lane.from_x + lane.left * lane.radius * lane.from_y;
  lane.pivot_y = lane.tangent * lane.from_y - lane.left * lane.radius * lane.from_x;
  lane.blend = 0.5f / (2 * lane.tangent + kBlend);
  lane.weight = p.turning / ((p.turning + (1 - p.turning) * sharp) * (1 + 2 * back * back));
  return lane;
}

// Points from `length` before the centre to as far after it.
Eigen::Matrix2Xf curve_of(const Lane& lane, float length, int points);

}  // namespace streetform::junction
