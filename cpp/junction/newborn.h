// Where a new arm is proposed: opposite an arm, square to one, or anywhere.
#pragma once

#include "junction/moves.h"

namespace streetform::junction::newborn {

// The numbers drawn are the heading and the logarithm of the width.
constexpr Steps kHeadingSteps{{1.5 * kDegree, 5 * kDegree, 15 * kDegree}};
constexpr Steps kLogWidthSteps{{0.04, 0.25, 0.6}};
constexpr double kAnywhere = 0.2;

inline Eigen::Vector2d draw(const Layout& layout, sampling::Random& random) {
  const Arm& model = layout.arms[random.index(layout.count)];
  const double log_width = std::log(model.width) + kLogWidthSteps.draw(random);
  if (random.uniform() < kAnywhere) return {2 * kPi * random.uniform() - kPi, log_width};
  const double square = model.heading + (1 + random.index(3)) * kPi / 2;
  return {wrapped(square + kHeadingSteps.draw(random)), log_width};
}

inline double log_density(const Layout& layout, const Eigen::Vector2d& values) {
  double sum = 0;
  for (int i = 0; i < layout.count; ++i) {
    const Arm& model = layout.arms[i];
    double heading = kAnywhere / (2 * kPi);
    for (int quarter = 1; quarter <= 3; ++quarter)
      heading += (1 - kAnywhere) / 3 *
                 std::exp(kHeadingSteps.log_density(
                     wrapped(values[0] - model.heading - quarter * kPi / 2)));
    sum += heading * std::exp(kLogWidthSteps.log_density(values[1] - std::log(model.width)));
  }
  return std::log(sum / layout.count);
}

}  // namespace streetform::junction::newborn
