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

// A layout in plain floats, for the cloned loops. The places beyond its arms hold harmless values.
struct PlainLayout {
  static constexpr int kPlaces = 8;

  explicit PlainLayout(const Layout& layout)
      : count(layout.count), x(float(layout.center.x())), y(float(layout.center.y())) {
    for (int i = 0; i < count; ++i) {
      heading[i] = float(wrapped(layout.arms[i].heading)), width[i] = float(layout.arms[i].width);
      dx[i] = std::cos(heading[i]), dy[i] = std::sin(heading[i]);
    }
  }

  int count;
  float x, y;
  float heading[kPlaces]{}, dx[kPlaces]{}, dy[kPlaces]{}, width[kPlaces]{1, 1, 1, 1, 1, 1, 1, 1};
};

// How much traffic comes in and goes out along each arm.
struct ArmTraffic {
  float in[PlainLayout::kPlaces]{}, out[PlainLayout::kPlaces]{};
};

// The log density of so many independent normal numbers about zero, given the sum of their squares.
inline double log_normal(double squares, double deviation, int count) {
  return -0.5 * squares / (deviation * deviation) -
         count * std::log(deviation * std::sqrt(2 * kPi));
}

}  // namespace streetform::junction
