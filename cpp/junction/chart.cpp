#include "junction/chart.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <vector>

#include "common/parallel.h"

namespace streetform::junction {
namespace {

constexpr double kSpacing = 0.55;  // of the knots' normal scores
// How many samples weigh as much as the usual deviations, and as much as no correlation.
constexpr double kUsualSamples = 8, kUncorrelatedSamples = 45;
// Of a marginal is spread evenly, so that no piece is empty. More would blunt the sharp peaks.
constexpr double kEvenShare = 0.015;
constexpr double kTailSlope = 1.8;
constexpr double kOpposite = 150 * kDegree;

// The coordinates are two headings, two log widths, the centre across and along the first arm,
// and then a heading and a log width for each other arm.
constexpr int kAcross = 4, kAlong = 5;
int heading_at(int arm) { return arm < 2 ? arm : 2 + 2 * arm; }
int width_at(int arm) { return arm < 2 ? 2 + arm : 3 + 2 * arm; }

// The deviation that a coordinate is given where there are few samples.
double usual_deviation(int at) {
  constexpr std::array kFirst{1.5 * kDegree, 1.5 * kDegree, 0.2, 0.08, 0.1, 1.5};
  return at <= kAlong ? kFirst[at] : at % 2 == 0 ? 3 * kDegree : 0.2;
}

}  // namespace

Chart::Chart(const Layout& reference, const Eigen::Vector2d& pivot, std::span<const Layout> samples)
    : reference_(reference), pivot_(pivot) {
  for (int i = 2; i < reference.count; ++i)
    for (int j = 1; j < i; ++j)
      if (angle_between(reference.arms[i], reference.arms[j]) > kOpposite) parents_[i] = j;

  std::vector<Numbers> points;
  for (const Layout& sample : samples) points.push_back(coordinates(sample));
  const int size = 2 + 2 * reference.count, count = int(points.size());
  const double trust = count / (count + kUsualSamples);
  parallel_for(size, 1, [&](int at) {
    std::vector<double> sorted(count);
    for (int i = 0; i < count; ++i) sorted[i] = points[i][at];
    std::ranges::sort(sorted);
    Knots quantiles, &knots = knots_[at];
    for (int i = 0; i < kKnots; ++i)
      quantiles[i] = sorted[int(count * std::erfc((kKnots / 2 - i) * kSpacing / std::sqrt(2)) / 2)];
    const double even = (quantiles[kKnots - 2] - quantiles[1]) / (kKnots - 3);
    for (int i = 1; i < kKnots; ++i) {
      const int from_end = std::min(i - 1, kKnots - 1 - i);
      const double seen = quantiles[i] - quantiles[i - 1], usual = kSpacing * usual_deviation(at);
      const double gap = from_end == 0   ? kTailSlope * even
                         : from_end == 1 ? std::max(seen, even)
                                         : std::lerp(seen, even, kEvenShare);
      knots[i] = knots[i - 1] + std::lerp(usual, gap, trust);
    }
    const double shift = quantiles[kKnots / 2] - knots[kKnots / 2];
    for (double& knot : knots) knot += shift;
  });

  using Square = decltype(factor_);
  Square sum = 1e-6 * Square::Identity();
  for (Numbers& scores : points) {
    to_scores(scores);
    scores = scores.cwiseMax(-3).cwiseMin(3);
    for (int i = 0; i < size; ++i) sum.row(i).head(size) += scores[i] * scores.transpose();
  }
  const auto scales = sum.diagonal().cwiseSqrt().cwiseInverse().eval();
  Square correlation = scales.asDiagonal() * sum * scales.asDiagonal();
  correlation *= count / (count + kUncorrelatedSamples);
  correlation.diagonal().setOnes();
  factor_ = correlation.llt().matrixL();
}

Numbers Chart::coordinates(const Layout& layout) const {
  Numbers values(2 + 2 * layout.count);
  const auto turn = [&](int arm) {
    return layout.arms[arm].heading - reference_.arms[arm].heading;
  };
  for (int i = 0; i < layout.count; ++i) {
    values[heading_at(i)] = wrapped(turn(i) - (i ? turn(parents_[i]) : 0));
    values[width_at(i)] = std::log(layout.arms[i].width / (i ? layout.arms[parents_[i]].width : 1));
  }
  const Eigen::Vector2d u = unit(layout.arms[0].heading), offset = layout.center - pivot_;
  values[kAcross] = (u.x() * offset.y() - u.y() * offset.x()) / layout.arms[0].width;
  values[kAlong] = u.dot(offset);
  return values;
}

double Chart::to_scores(Numbers& values) const {
  double slopes = 1;
  for (int at = 0; at < values.size(); ++at) {
    const Knots& knots = knots_[at];
    int piece = 0;
    for (int i = 1; i < kKnots - 1; ++i) piece += values[at] >= knots[i];
    const double gap = knots[piece + 1] - knots[piece];
    values[at] = kSpacing * (piece - kKnots / 2 + (values[at] - knots[piece]) / gap);
    slopes *= gap / kSpacing;
  }
  return slopes;
}

// Of the map to layouts, given the product of the marginals' slopes.
double Chart::log_jacobian(const Layout& layout, double slopes) const {
  for (int i = 0; i < layout.count; ++i) slopes *= layout.arms[i].width;
  return std::log(slopes * layout.arms[0].width *
                  factor_.diagonal().head(2 + 2 * layout.count).prod());
}

double Chart::to_normal(const Layout& layout, Numbers& normal) const {
  normal = coordinates(layout);
  const double slopes = to_scores(normal);
  for (int i = 0; i < normal.size(); ++i) {
    double rest = normal[i];
    for (int j = 0; j < i; ++j) rest -= factor_(i, j) * normal[j];
    normal[i] = rest / factor_(i, i);
  }
  return -log_jacobian(layout, slopes);
}

double Chart::to_layout(const Numbers& normal, Layout& layout) const {
  Numbers values(normal.size());
  double slopes = 1;
  for (int at = 0; at < values.size(); ++at) {
    double score = 0;
    for (int j = 0; j <= at; ++j) score += factor_(at, j) * normal[j];
    const double place = score / kSpacing + kKnots / 2;
    const int piece = int(std::clamp(place, 0.0, kKnots - 2.0));
    const double gap = knots_[at][piece + 1] - knots_[at][piece];
    values[at] = knots_[at][piece] + (place - piece) * gap;
    slopes *= gap / kSpacing;
  }
  layout.count = reference_.count;
  std::array<double, kMostArms> turns;
  for (int i = 0; i < layout.count; ++i) {
    if (!(std::abs(values[heading_at(i)]) < kPi)) return NAN;
    turns[i] = values[heading_at(i)] + (i ? turns[parents_[i]] : 0);
    layout.arms[i] = {within_turn(reference_.arms[i].heading + turns[i]),
                      std::exp(values[width_at(i)]) * (i ? layout.arms[parents_[i]].width : 1)};
  }
  const Eigen::Vector2d u = unit(layout.arms[0].heading);
  layout.center = pivot_ + values[kAlong] * u +
                  values[kAcross] * layout.arms[0].width * Eigen::Vector2d(-u.y(), u.x());
  return log_jacobian(layout, slopes);
}

}  // namespace streetform::junction
