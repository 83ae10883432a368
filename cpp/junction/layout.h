// A junction: a centre and 2 to 6 straight arms. Metres and radians; traffic keeps right.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cmath>
#include <numbers>

namespace streetform::junction {

constexpr int kFewestArms = 2, kMostArms = 6;
constexpr double kPi = std::numbers::pi, kDegree = kPi / 180;

// To [-pi, pi].
inline double wrapped(double angle) { return angle - 2 * kPi * std::rint(angle / (2 * kPi)); }

// To [0, 2 pi].
inline double within_turn(double angle) { return kPi + wrapped(angle - kPi); }

struct Arm {
  double heading;  // away from the centre, counter-clockwise from x; any real number
  double width;

  Eigen::Vector2f direction() const { return {std::cos(float(heading)), std::sin(float(heading))}; }
  bool operator==(const Arm&) const = default;
};

// The arms are in no order, and densities count each of the k! orders as a state of its own.
struct Layout {
  Eigen::Vector2d center;
  int count;
  std::array<Arm, kMostArms> arms;
};

inline Eigen::Vector2d unit(double heading) { return {std::cos(heading), std::sin(heading)}; }

inline double angle_between(const Arm& a, const Arm& b) {
  return std::abs(wrapped(a.heading - b.heading));
}

// The arm that points most nearly the other way.
inline int opposite_of(const Layout& layout, int arm) {
  int best = arm;
  const auto angle = [&](int other) { return angle_between(layout.arms[other], layout.arms[arm]); };
  for (int other = 0; other < layout.count; ++other)
    if (angle(other) > angle(best)) best = other;
  return best;
}

inline float cross(const Eigen::Vector2f& a, const Eigen::Vector2f& b) {
  return a.x() * b.y() - a.y() * b.x();
}

inline double log_normal(double value, double deviation) {
  return -0.5 * (value / deviation) * (value / deviation) -
         std::log(deviation * std::sqrt(2 * kPi));
}

}  // namespace streetform::junction
