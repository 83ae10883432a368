// Where a new arm is proposed: opposite an arm or square to one, where there is room; or anywhere.
#pragma once

#include "junction/moves.h"

namespace streetform::junction::newborn {

// How far an arm is from going straight on from another, or from being square to it.
struct Offsets {
  Steps heading, log_width;
};

constexpr Offsets kStraight{{{0.8 * kDegree, 2.5 * kDegree, 12 * kDegree}}, {{0.025, 0.15, 0.55}}};
constexpr Offsets kSquare{{{1.5 * kDegree, 5 * kDegree, 15 * kDegree}}, {{0.1, 0.35, 0.6}}};

// The numbers drawn are the heading, from 0 to 2 pi, and the logarithm of the width.
Eigen::Vector2d draw(const Layout& layout, sampling::Random& random);
double log_density(const Layout& layout, const Eigen::Vector2d& values);

}  // namespace streetform::junction::newborn
