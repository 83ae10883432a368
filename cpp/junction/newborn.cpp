#include "junction/newborn.h"

namespace streetform::junction::newborn {
namespace {

constexpr double kAnywhere = 0.12;  // the weight of that, against 1 for a square place
constexpr double kStraightOn = 4;
constexpr double kRoom = 35 * kDegree;

// Each arm offers four places: anywhere, and one, two and three quarter turns on.
struct Places {
  explicit Places(const Layout& layout) {
    for (int place = 0; place < 4 * layout.count; ++place) {
      const Arm there{heading(layout, place), 0};
      const auto near = [&](const Arm& arm) { return angle_between(arm, there) < kRoom; };
      if (place % 4 == 0)
        weights[place] = kAnywhere;
      else if (std::none_of(layout.arms.begin(), layout.arms.begin() + layout.count, near))
        weights[place] = place % 4 == 2 ? kStraightOn : 1;
      total += weights[place];
    }
  }

  static double heading(const Layout& layout, int place) {
    return layout.arms[place / 4].heading + place % 4 * kPi / 2;
  }

  static const Offsets& offsets(int place) { return place % 4 == 2 ? kStraight : kSquare; }

  std::array<double, 4 * kMostArms> weights{};
  double total = 0;
};

}  // namespace

Eigen::Vector2d draw(const Layout& layout, sampling::Random& random) {
  const Places places(layout);
  const int place = random.choose(places.weights, places.total);
  const Offsets& offsets = Places::offsets(place);
  const double log_width = std::log(layout.arms[place / 4].width) + offsets.log_width.draw(random);
  if (place % 4 == 0) return {2 * kPi * random.uniform(), log_width};
  return {within_turn(Places::heading(layout, place) + offsets.heading.draw(random)), log_width};
}

double log_density(const Layout& layout, const Eigen::Vector2d& values) {
  if (values[0] < 0 || values[0] > 2 * kPi) return -INFINITY;
  const Places places(layout);
  double sum = 0;
  for (int place = 0; place < 4 * layout.count; ++place) {
    if (places.weights[place] == 0) continue;
    const Offsets& offsets = Places::offsets(place);
    const double turn = wrapped(values[0] - Places::heading(layout, place));
    sum += places.weights[place] * (place % 4 ? offsets.heading.density(turn) : 1 / (2 * kPi)) *
           offsets.log_width.density(values[1] - std::log(layout.arms[place / 4].width));
  }
  return std::log(sum / places.total);
}

}  // namespace streetform::junction::newborn
