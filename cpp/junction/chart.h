// A smooth map from the layouts near a reference to numbers that are roughly standard normal.
#pragma once

#include <span>

#include "junction/layout.h"

namespace streetform::junction {

constexpr int kMostNumbers = 2 + 2 * kMostArms;
using Numbers = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMostNumbers, 1>;

// A Gaussian copula. Its coordinates are angles and width ratios between arms, so that the sharp
// peaks at straight streets, square corners and equal widths each lie along one axis, where a
// piecewise linear marginal can follow them. Layouts have their arms in the reference's order.
class Chart {
 public:
  // The first two arms are the main street. So many numbers describe it, in any chart.
  static constexpr int kStreetNumbers = 5;

  // The centre is measured from `pivot`.
  Chart(const Layout& reference, const Eigen::Vector2d& pivot, std::span<const Layout> samples);

  // Each returns the log Jacobian. That of `to_layout` is NaN beyond the chart's edge.
  double to_normal(const Layout& layout, Numbers& normal) const;
  double to_layout(const Numbers& normal, Layout& layout) const;

 private:
  // A coordinate's values at evenly spaced normal scores. The outer pieces go on for ever.
  static constexpr int kKnots = 11;
  using Knots = std::array<double, kKnots>;

  Numbers coordinates(const Layout& layout) const;
  // Returns the Jacobian of the way back.
  double to_scores(Numbers& values) const;
  double log_jacobian(const Layout& layout, double slopes) const;

  Layout reference_;
  Eigen::Vector2d pivot_;
  std::array<int, kMostArms> parents_{};  // the earlier arm that each is measured from
  std::array<Knots, kMostNumbers> knots_{};
  Eigen::Matrix<double, kMostNumbers, kMostNumbers, Eigen::RowMajor> factor_;  // of the correlation
};

}  // namespace streetform::junction
