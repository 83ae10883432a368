#include "junction/lanes.h"

#include <algorithm>
#include <bit>

#include "junction/loops.h"

namespace streetform::junction {
namespace {

using Eigen::Vector2f;

constexpr float kLongestTangent = 30;
constexpr float kBlend = 10;  // metres over which the width changes, beyond the arc
constexpr float kOnArm = 6;   // from the centre, for traffic to count on an arm

// Eigen's types stay outside the cloned loop.
struct PlainLane {
  float cx, cy, ax, ay, bx, by, px, py, left, radius, tangent, offset, width, widening, weight;
};

// Multiplies `product` by the density of each point on the lane: flat-topped across it, and
// peaked in direction, both with heavy tails.
SF_CLONED void multiply_densities(const PlainLane lane, const LaneParameters p, int count,
                                  const float* xs, const float* ys, const float* dxs,
                                  const float* dys, float* product) {
  const float blend = 0.5f / (2 * lane.tangent + kBlend);
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    const float x = xs[i] - lane.cx, y = ys[i] - lane.cy;
    const float before = x * lane.ax + y * lane.ay, after = x * lane.bx + y * lane.by;
    const bool entering = before > after;
    const float out = entering ? before : after;
    const bool turning = out < lane.tangent;
    const float rx = x - lane.px, ry = y - lane.py, r = __builtin_sqrtf(rx * rx + ry * ry + 1e-6f);
    const float spin = lane.left / r;
    const float tx = turning ? -ry * spin : entering ? -lane.ax : lane.bx;
    const float ty = turning ? rx * spin : entering ? -lane.ay : lane.by;
    const float right = turning ? lane.left * (r - lane.radius) : x * ty - y * tx;

    float progress = (after - before) * blend;
    progress = progress > 0.5f ? 0.5f : progress < -0.5f ? -0.5f : progress;
    const float width = lane.width + progress * lane.widening, distance = out > 0 ? out : 0;
    const float slack = p.spread + p.spread_per_metre * distance + (turning ? p.spread_in_turn : 0);
    const auto flat_top = [](float off, float spread) {
      const float off2 = off * off, spread2 = spread * spread;
      return spread * spread2 / (spread2 * spread2 + 0.5f * off2 * off2);
    };
    const float across = flat_top(right - lane.offset * width, slack + p.spread_per_width * width) +
                         p.one_way * flat_top(right, slack + 0.35f * width);

    const float blur = p.blur_per_metre * distance;
    const float variance = (turning ? 1 / p.sharpness_in_turn : 1 / p.sharpness) + blur * blur;
    const float wide = variance + __builtin_fabsf(1 - dxs[i] * tx - dys[i] * ty);
    const float along = variance * __builtin_sqrtf(variance) / (wide * wide);
    product[i] *= lane.weight * across * along + p.stray_point;
  }
}

}  // namespace

Lane::Lane(const Layout& layout, int from_arm, int to_arm, const LaneParameters& p)
    : center(layout.center.cast<float>()),
      from(layout.arms[from_arm].direction()),
      to(layout.arms[to_arm].direction()),
      from_width(float(layout.arms[from_arm].width)),
      to_width(float(layout.arms[to_arm].width)) {
  const float sine = cross(to, from), cosine = -from.dot(to);  // of the angle turned
  const float sharp = std::min(1 - cosine, 1.f), width = (from_width + to_width) / 2;
  left = sine > 0 ? 1 : -1;
  offset = std::lerp(p.straight_offset, left > 0 ? p.far_offset : p.near_offset, sharp);
  radius = left > 0 ? p.far_radius + p.far_radius_per_width * width
                    : p.near_radius + p.near_radius_per_width * width;
  const float half_tangent = std::abs(sine) / std::max(1 + cosine, 1e-6f);
  radius = std::min(radius, kLongestTangent / (half_tangent + 1e-6f));
  tangent = radius * half_tangent;
  pivot = tangent * from + left * radius * Vector2f(from.y(), -from.x());
  weight = 1 / (1 + (1 / p.turning - 1) * sharp) / (cosine < 0 ? 1 + 2 * cosine * cosine : 1);
}

Eigen::MatrixX2f Lane::curve(float length, int points) const {
  const float turn = 2 * std::atan2(tangent, radius), arc = radius * turn;
  const float straight = std::max(length - tangent, 0.f), start = std::atan2(-from.y(), -from.x());
  Eigen::MatrixX2f curve(points, 2);
  for (int i = 0; i < points; ++i) {
    const float driven = (2 * straight + arc) * i / (points - 1) - straight;
    const float on_arc = std::clamp(driven, 0.f, arc);
    const Vector2f ahead = Arm{start + left * on_arc / radius, 0}.direction(),
                   right(ahead.y(), -ahead.x());
    const Vector2f middle = pivot + left * radius * right + (driven - on_arc) * ahead;
    const float progress =
        std::clamp(middle.dot(to - from) * 0.5f / (2 * tangent + kBlend), -0.5f, 0.5f);
    curve.row(i) =
        center + middle + offset * std::lerp(from_width, to_width, progress + 0.5f) * right;
  }
  return curve;
}

// One vehicle gives many flow vectors, and one lane many tracks, so a group counts for less than
// its members would. A short track says less than a long one.
TrafficLikelihood::TrafficLikelihood(const Traffic& traffic, const LogLaneParameters& logs)
    : traffic_(traffic) {
  LogLaneParameters::Map(&parameters_.straight_offset) = logs.exp();
  const LaneParameters& p = parameters_;
  const Eigen::ArrayXf log_counts = traffic.counts.log();
  const float points = float(traffic.x.cols());
  weights_ = p.weight * (p.weight_by_count * log_counts).exp() / points;
  if (points > 1) weights_ *= traffic.lengths / (traffic.lengths + p.half_length);
  inverse_outlier_ = (p.outlier_by_count * log_counts - std::log(p.outlier)).exp();
}

Eigen::ArrayXf TrafficLikelihood::odds(const Lane& lane) const {
  const PlainLane plain{lane.center.x(),
                        lane.center.y(),
                        lane.from.x(),
                        lane.from.y(),
                        lane.to.x(),
                        lane.to.y(),
                        lane.pivot.x(),
                        lane.pivot.y(),
                        lane.left,
                        lane.radius,
                        lane.tangent,
                        lane.offset,
                        (lane.from_width + lane.to_width) / 2,
                        lane.to_width - lane.from_width,
                        lane.weight};
  const Traffic& t = traffic_;
  Eigen::ArrayXf product = Eigen::ArrayXf::Ones(t.x.rows());
  for (int point = 0; point < t.x.cols(); ++point) {
    multiply_densities(plain, parameters_, int(product.size()), &t.x(0, point), &t.y(0, point),
                       &t.dx(0, point), &t.dy(0, point), product.data());
    product.head(t.size()) = (product.head(t.size()) * inverse_outlier_).min(1e30f);
  }
  return product;
}

float TrafficLikelihood::log_likelihood(const Layout& layout, ArmTraffic* by_arm) const {
  const Traffic& t = traffic_;
  if (t.size() == 0) return 0;
  // Positive floats sort as their bits do, so the lane's number rides along in the lowest six.
  Eigen::ArrayXi best = Eigen::ArrayXi::Zero(t.x.rows());
  for (int from = 0; from < layout.count; ++from)
    for (int to = 0; to < layout.count; ++to) {
      if (from == to) continue;
      const Eigen::ArrayXf lane_odds = odds(Lane(layout, from, to, parameters_));
      for (int i = 0; i < best.size(); ++i)
        best[i] = std::max(best[i], (std::bit_cast<int>(lane_odds[i]) & ~63) | from << 3 | to);
    }
  const Eigen::ArrayXf best_odds =
      best.head(t.size()).unaryExpr([](int key) { return std::bit_cast<float>(key & ~63); });

  if (by_arm) {
    std::array<Vector2f, kMostArms> directions;
    for (int arm = 0; arm < layout.count; ++arm) directions[arm] = layout.arms[arm].direction();
    for (int i = 0; i < t.size(); ++i)
      for (int end = 0; end < 2; ++end) {
        const int arm = best[i] >> (end ? 0 : 3) & 7, point = end * int(t.x.cols() - 1);
        const Vector2f position =
            Vector2f(t.x(i, point), t.y(i, point)) - layout.center.cast<float>();
        if (position.dot(directions[arm]) > kOnArm)
          (*by_arm)(end, arm) += std::min(t.counts[i], 4.f) * best_odds[i] / (best_odds[i] + 1);
      }
  }
  return (weights_ * (1 + best_odds).log()).sum();
}

}  // namespace streetform::junction
