#include "junction/gradient.h"

#include <algorithm>

namespace streetform::junction {
namespace {

using Side = Vector<kSideInputs>;

Side inputs_of(const Boxes& boxes) {
  Side inputs = Side::Zero();
  for (int at = 0; at < Boxes::kValues; ++at)
    if (const int input = side_input(at, boxes.values[at] < 0); input >= 0)
      inputs[input] = std::abs(boxes.values[at]);
  return inputs;
}

template <int Rows, int Columns>
Vector<Rows> column_of(const float (&table)[Rows][Columns], int column) {
  return Vector<Rows>::Map(&table[0][column], Eigen::InnerStride<Columns>());
}

// The lanes' few parameters, by forward differences, and without their effect on the arms'
// traffic. Adds the groups to `traffic`.
void add_lanes(const Traffic& groups, const Weights& weights, LogLaneParameters Member::* lanes,
               const PlainLayout& layout, float scale, ArmTraffic& traffic, Weights& gradient) {
  constexpr float kStep = 0.01f;
  const LogLaneParameters logs = mean_of(weights, lanes);
  const float here = TrafficLikelihood(groups, logs).log_likelihood(layout, traffic);
  for (int i = 0; i < kLaneParameters && groups.size() > 0; ++i) {
    LogLaneParameters moved = logs;
    moved[i] += kStep;
    ArmTraffic unused;
    const float there = TrafficLikelihood(groups, moved).log_likelihood(layout, unused);
    for (Member& slopes : gradient) (slopes.*lanes)[i] += scale * (there - here) / kStep;
  }
}

// `sides` is null if there are no corridors.
void add_arm(const Member& member, const Vector<Features::kOfArm>& features, const Side* sides,
             float scale, Member& gradient) {
  using Half = Vector<kSideCode>;
  const Half left = sides ? member.side(sides[0]) : Half::Zero();
  const Half right = sides ? member.side(sides[1]) : Half::Zero();
  Vector<2 * kSideCode + Features::kOfArm> inputs;
  inputs << left.cwiseMax(right), left.cwiseMin(right), features;
  const auto slope = member.arm.back(inputs, scale, gradient.arm);
  if (!sides) return;
  const auto by_max = slope.head<kSideCode>(), by_min = slope.segment<kSideCode>(kSideCode);
  const auto left_leads = left.array() > right.array();
  member.side.back(sides[0], left_leads.select(by_max, by_min), gradient.side);
  member.side.back(sides[1], left_leads.select(by_min, by_max), gradient.side);
}

// Adds `scale` times the log likelihood's derivative by the weights.
void add_gradient(const Posterior& posterior, const PlainLayout& layout, float scale,
                  Weights& gradient) {
  const Scene& scene = posterior.scene;
  const Weights& weights = posterior.weights;
  scale /= weights.size();
  ArmTraffic traffic;
  add_lanes(scene.flow, weights, &Member::flow, layout, scale, traffic, gradient);
  add_lanes(scene.tracks, weights, &Member::tracks, layout, scale, traffic, gradient);

  const Features features(layout, traffic, scene.has);
  for (int pair = 0; pair < features.pairs; ++pair)
    for (size_t m = 0; m < weights.size(); ++m)
      weights[m].pair.back(column_of(features.pair, pair), scale, gradient[m].pair);
  for (int arm = 0; arm < layout.count; ++arm) {
    Side sides[2];
    if (std::array<Boxes, 2> boxes; scene.corridors) {
      scene.corridors->read(layout, arm, boxes);
      std::ranges::transform(boxes, sides, inputs_of);
    }
    for (size_t m = 0; m < weights.size(); ++m)
      add_arm(weights[m], column_of(features.arm, arm), scene.corridors ? sides : nullptr, scale,
              gradient[m]);
  }
}

}  // namespace

Weights contrast(const Posterior& posterior, const Layout& truth, std::span<const Layout> samples) {
  Weights gradient = zero_weights(posterior.weights.size());
  add_gradient(posterior, PlainLayout(truth), 1, gradient);
  for (const Layout& sample : samples)
    add_gradient(posterior, PlainLayout(sample), -1.f / samples.size(), gradient);
  return gradient;
}

}  // namespace streetform::junction
