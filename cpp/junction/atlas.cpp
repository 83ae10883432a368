#include "junction/atlas.h"

#include <algorithm>
#include <numeric>

#include "common/parallel.h"

namespace streetform::junction {
namespace {

using Ring = Atlas::Ring;

constexpr int kCandidates = 12, kVoters = 100;
constexpr size_t kMostGroups = 8, kFewestMembers = 24;  // for each arm count
// Layouts are alike within these. A plain road's centre may differ by three times as much.
constexpr float kHeading = 50 * kDegree, kLogWidth = 2, kCenter = 10;

struct Match {
  float distance = INFINITY;  // squared; under 1 for like layouts
  int turn = 0;               // the arm of the second ring that matches the first ring's first
};

Match match(const Ring& a, const Ring& b) {
  const int k = a.layout.count;
  const float apart = float((a.layout.center - b.layout.center).squaredNorm()) /
                      (kCenter * kCenter * (k == 2 ? 9 : 1));
  Match best;
  for (int turn = 0; turn < k; ++turn) {
    float angles = 0, widths = 0;
    for (int i = 0, j = turn; i < k; ++i, j = j + 1 < k ? j + 1 : 0) {
      const float gap = std::abs(a.headings[i] - b.headings[j]);
      const float angle = std::min(gap, float(2 * kPi) - gap);
      const float ratio = a.log_widths[i] - b.log_widths[j];
      angles += angle * angle, widths += ratio * ratio;
    }
    const float distance =
        apart + angles / (kHeading * kHeading) + widths / (kLogWidth * kLogWidth);
    if (distance < best.distance) best = {distance, turn};
  }
  return best;
}

// The most central of some of the rings, then of those that are unlike it, and so on.
void add_leaders(std::vector<Ring> left, std::vector<Ring>& leaders) {
  for (size_t found = 0; found < kMostGroups && left.size() >= kFewestMembers; ++found) {
    const size_t stride = 1 + left.size() / kCandidates, voters = 1 + left.size() / kVoters;
    size_t best = 0;
    float most = 0;
    for (size_t i = stride / 2; i < left.size(); i += stride) {
      float votes = 0;
      for (size_t j = 0; j < left.size(); j += voters)
        votes += 1 / (0.3f + match(left[i], left[j]).distance);
      if (votes > most) best = i, most = votes;
    }
    leaders.push_back(left[best]);
    std::erase_if(left, [&](const Ring& ring) { return match(leaders.back(), ring).distance < 1; });
  }
}

// The ring's arms, with the main street first. That is the observer's, or else a straight one.
Order street_first(const Layout& ring, bool has_observer) {
  const auto cost = [&](int arm) {
    const double straight = angle_between(ring.arms[arm], ring.arms[opposite_of(ring, arm)]);
    return angle_between(ring.arms[arm], {kPi, 0}) - (has_observer ? 0 : 3 * straight);
  };
  Order order{};
  const auto begin = order.begin(), end = begin + ring.count;
  std::iota(begin, end, 0);
  std::rotate(begin, std::ranges::min_element(begin, end, {}, cost), end);
  std::swap(order[1], *std::find(begin, end, opposite_of(ring, order[0])));
  return order;
}

}  // namespace

Ring::Ring(const Layout& given) : layout(given), places{}, headings{}, log_widths{} {
  for (int i = 0; i < given.count; ++i) {
    const double heading = wrapped(given.arms[i].heading);
    int at = i;
    for (; at > 0 && layout.arms[at - 1].heading > heading; --at)
      layout.arms[at] = layout.arms[at - 1], places[at] = places[at - 1];
    layout.arms[at] = {heading, given.arms[i].width}, places[at] = i;
  }
  for (int i = 0; i < given.count; ++i)
    headings[i] = float(layout.arms[i].heading),
    log_widths[i] = std::log(float(layout.arms[i].width));
}

Atlas::Atlas(std::span<const Layout> samples, bool has_observer) {
  std::array<std::vector<Ring>, kMostArms + 1> by_count;
  for (const Layout& sample : samples) by_count[sample.count].emplace_back(sample);
  for (const auto& rings : by_count) add_leaders(rings, references_);
  // A reference's `places` are its chart's order.
  for (Ring& reference : references_) {
    reference.places = street_first(reference.layout, has_observer);
    covered_[reference.layout.count] = true;
  }

  std::vector<Place> places(samples.size());
  parallel_for(samples.size(), 128, [&](size_t i) { places[i] = locate(samples[i]); });
  std::vector<std::vector<Layout>> members(references_.size());
  for (size_t i = 0; i < samples.size(); ++i)
    if (places[i].chart >= 0)
      members[places[i].chart].push_back(in_order(samples[i], places[i].order));
  for (size_t i = 0; i < references_.size(); ++i) {
    const Layout reference = in_order(references_[i].layout, references_[i].places);
    charts.emplace_back(reference, has_observer ? Eigen::Vector2d(0, 0) : reference.center,
                        members[i]);
    // Rare groups are offered more often than they were seen, since their shares are least sure.
    chances.push_back(std::sqrt(members[i].size()));
  }
  const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : chances) chance /= total;
}

Atlas::Place Atlas::locate(const Layout& layout) const {
  const Ring ring(layout);
  Place place;
  Match best;
  for (int i = 0; i < std::ssize(references_); ++i)
    if (arms(i) == layout.count)
      if (const Match found = match(references_[i], ring);
          place.chart < 0 || found.distance < best.distance)
        best = found, place.chart = i;
  for (int i = 0; place.chart >= 0 && i < layout.count; ++i)
    place.order[i] = ring.places[(references_[place.chart].places[i] + best.turn) % layout.count];
  return place;
}

}  // namespace streetform::junction
