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
inline double wrapped(double angle) { return angle - 2 * kPi * std::round(angle / (2 * kPi)); }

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

inline float cross(const Eigen::Vector2f& a, const Eigen::Vector2f& b) {
  return a.x() * b.y() - a.y() * b.x();
}

inline double log_normal(double value, double deviation) {
  return -0.5 * (value / deviation) * (value / deviation) -
         std::log(deviation * std::sqrt(2 * kPi));
}

}  // namespace streetform::junction
