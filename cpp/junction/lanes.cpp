#include "junction/lanes.h"

#include <algorithm>
#include <bit>

#include "junction/loops.h"

namespace streetform::junction {
namespace {

using Eigen::Vector2f;

constexpr float kLongestTangent = 30;
constexpr float kBlend = 10;  // metres over which the width changes, beyond the arc
constexpr float kMostOdds = 1e30f;
constexpr float kOnArm = 6;  // from the centre, for traffic to count on an arm

// Eigen's types stay outside the cloned loop.
struct PlainLane {
  float cx, cy, ax, ay, bx, by, px, py, left, radius, tangent, offset, width, widening, weight;
};

// Multiplies `product` by the density of each point on the lane over that of an outlier. It is
// flat-topped across the lane and peaked in direction, both with heavy tails.
SF_CLONED void multiply_odds(const PlainLane& given, const LaneParameters& parameters, int count,
                             const float* xs, const float* ys, const float* dxs, const float* dys,
                             const float* inverse_outlier, float* product) {
  const PlainLane lane = given;
  const LaneParameters p = parameters;
  const float blend = 0.5f / (2 * lane.tangent + kBlend);
  const float variance_in_turn = 1 / p.sharpness_in_turn, variance_on_arm = 1 / p.sharpness;
#pragma omp simd simdlen(Traffic::kPadding)
  for (int i = 0; i < count / Traffic::kPadding * Traffic::kPadding; ++i) {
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
    const float variance = (turning ? variance_in_turn : variance_on_arm) + blur * blur;
    const float wide = variance + __builtin_fabsf(1 - dxs[i] * tx - dys[i] * ty);
    const float along = variance * __builtin_sqrtf(variance) / (wide * wide);
    const float odds =
        product[i] * (lane.weight * across * along + p.stray_point) * inverse_outlier[i];
    product[i] = odds < kMostOdds ? odds : kMostOdds;
  }
}

// Positive floats sort as their bits do, so a lane's number rides along in the lowest six.
// It resets `odds` to ones, for the next lane.
SF_CLONED void keep_best(float* odds, int lane, int count, int* best) {
#pragma omp simd simdlen(Traffic::kPadding)
  for (int i = 0; i < count / Traffic::kPadding * Traffic::kPadding; ++i) {
    const int key = (__builtin_bit_cast(int, odds[i]) & ~63) | lane;
    best[i] = key > best[i] ? key : best[i], odds[i] = 1;
  }
}

// Adds up, for each arm, the groups whose best lane has that arm's number `shift` bits up, and
// whose point is out on it. The sums lie two apart, as do the directions.
SF_CLONED void add_by_arm(int count, const float* xs, const float* ys, float cx, float cy,
                          const float* counts, const float* odds, const int* best, int shift,
                          int arms, const float* directions, float* sums) {
  for (int arm = 0; arm < arms; ++arm) {
    const float ux = directions[2 * arm], uy = directions[2 * arm + 1];
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(Traffic::kPadding)
    for (int i = 0; i < count / Traffic::kPadding * Traffic::kPadding; ++i) {
      const bool on =
          ((best[i] >> shift & 7) == arm) & ((xs[i] - cx) * ux + (ys[i] - cy) * uy > kOnArm);
      const float amount = counts[i] * odds[i] / (odds[i] + 1);
      sum += on ? amount : 0;
    }
    sums[2 * arm] += sum;
  }
}

}  // namespace

Lane::Lane(const Layout& layout, const Directions& directions, int from_arm, int to_arm,
           const LaneParameters& p)
    : center(layout.center.cast<float>()),
      from(directions[from_arm]),
      to(directions[to_arm]),
      from_width(float(layout.arms[from_arm].width)),
      to_width(float(layout.arms[to_arm].width)) {
  const float sine = cross(to, from), cosine = -from.dot(to);  // of the angle turned
  const float sharp = std::min(1 - cosine, 1.f), width = (from_width + to_width) / 2;
  left = sine > 0 ? 1 : -1;
  offset =
      p.straight_offset + sharp * ((left > 0 ? p.far_offset : p.near_offset) - p.straight_offset);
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
    : traffic_(traffic), parameters_(from_logs(logs)) {
  const LaneParameters& p = parameters_;
  const Eigen::ArrayXf log_counts = traffic.counts.log();
  const float points = float(traffic.x.cols());
  weights_ = p.weight * (p.weight_by_count * log_counts).exp() / points;
  if (points > 1) weights_ *= traffic.lengths / (traffic.lengths + p.half_length);
  amounts_.setZero(traffic.x.rows()), inverse_outlier_.setZero(traffic.x.rows());
  amounts_.head(traffic.size()) = traffic.counts.min(4.f);
  inverse_outlier_.head(traffic.size()) =
      (p.outlier_by_count * log_counts - std::log(p.outlier)).exp();
}

void TrafficLikelihood::multiply_by_odds(const Lane& lane, float* product) const {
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
  for (int point = 0; point < t.x.cols() && t.size() > 0; ++point)
    multiply_odds(plain, parameters_, int(t.x.rows()), &t.x(0, point), &t.y(0, point),
                  &t.dx(0, point), &t.dy(0, point), inverse_outlier_.data(), product);
}

float TrafficLikelihood::log_likelihood(const Layout& layout, ArmTraffic* by_arm) const {
  const Traffic& t = traffic_;
  if (t.size() == 0) return 0;
  const Directions directions = directions_of(layout);
  Eigen::ArrayXi best = Eigen::ArrayXi::Zero(t.x.rows());
  Eigen::ArrayXf odds = Eigen::ArrayXf::Ones(t.x.rows());
  for (int from = 0; from < layout.count; ++from)
    for (int to = 0; to < layout.count; ++to) {
      if (from == to) continue;
      multiply_by_odds(Lane(layout, directions, from, to, parameters_), odds.data());
      keep_best(odds.data(), from << 3 | to, int(best.size()), best.data());
    }
  auto best_odds = odds.head(t.size());
  best_odds =
      best.head(t.size()).unaryExpr([](int key) { return std::bit_cast<float>(key & ~63); });

  for (int end = 0; by_arm && end < 2; ++end) {
    const int point = end * int(t.x.cols() - 1);
    const Vector2f center = layout.center.cast<float>();
    add_by_arm(int(best.size()), &t.x(0, point), &t.y(0, point), center.x(), center.y(),
               amounts_.data(), odds.data(), best.data(), end ? 0 : 3, layout.count,
               directions[0].data(), &(*by_arm)(end, 0));
  }
  return (weights_ * (1 + best_odds).log()).sum();
}

}  // namespace streetform::junction
