#include "junction/lanes.h"

#include <algorithm>

namespace streetform::junction {

Eigen::Matrix2Xf curve_of(const Lane& lane, float length, int points) {
  using Eigen::Vector2f;
  const Vector2f from(lane.from_x, lane.from_y), to(lane.to_x, lane.to_y);
  const float arc = lane.radius * 2 * std::atan2(lane.tangent, lane.radius);
  const float straight = std::max(length - lane.tangent, 0.f);
  const float start = std::atan2(-from.y(), -from.x());
  Eigen::Matrix2Xf curve(2, points);
  for (int i = 0; i < points; ++i) {
    const float driven = (2 * straight + arc) * i / (points - 1) - straight;
    const float on_arc = std::clamp(driven, 0.f, arc);
    const Vector2f ahead = unit(start + lane.left * on_arc / lane.radius).cast<float>();
    const Vector2f right(ahead.y(), -ahead.x());
    const Vector2f middle = Vector2f(lane.pivot_x, lane.pivot_y) + lane.left * lane.radius * right +
                            (driven - on_arc) * ahead;
    curve.col(i) = middle + lane.offset * lane.width_at(middle.dot(from), middle.dot(to)) * right;
  }
  return curve;
}

}  // namespace streetform::junction
