#include "junction/posterior.h"

#include <algorithm>

namespace streetform::junction {
namespace {

// All inputs of the networks are bounded, so that no score runs away far from the training data.
float bump(float value, float width) { return 1 / (1 + (value / width) * (value / width)); }
float ramp(float value, float from, float to) {
  return std::clamp((value - from) / (to - from), 0.f, 1.f);
}

// Where the observer is on the arm, if it heads in along it.
Vector<kObserverInputs> observer_inputs(const Layout& layout, const Arm& arm) {
  const Eigen::Vector2f u = arm.direction(), observer = -layout.center.cast<float>();
  const float off = float(wrapped(arm.heading - kPi) / kDegree), along = u.dot(observer);
  const float right = cross(u, observer), share = right / float(arm.width);
  Vector<kObserverInputs> inputs;
  inputs << 1, u.x(), std::abs(u.y()), bump(off, 1), bump(off, 3), bump(off, 10), 1,
      ramp(along, 0, 6), ramp(along, 6, 9), ramp(along, 9, 24), ramp(along, 24, 27),
      ramp(along, 27, 50), bump(share, 0.05f), bump(share - 0.25f, 0.05f), bump(share - 0.2f, 0.2f),
      bump(share, 0.5f), bump(right, 0.4f), bump(right - 1.6f, 0.5f),
      bump(float(arm.width) / 2 - right - 1.6f, 0.5f), bump(right, 8);
  inputs.tail<kObserverInputs - 6>() *= 2 * (1 - ramp(std::abs(off), 20, 50));
  return inputs;
}

}  // namespace

Posterior::Posterior(const Scene& scene, const Prior& prior, const Weights& weights)
    : scene(scene),
      prior(prior),
      flow(scene.flow, mean_of(weights, &Member::flow)),
      tracks(scene.tracks, mean_of(weights, &Member::tracks)),
      weights_(weights) {}

Vector<kArmInputs> Posterior::arm_inputs(const State& state, int arm) const {
  const float width = float(state.arms[arm].width), in = state.traffic(0, arm),
              out = state.traffic(1, arm);
  Vector<kArmInputs> inputs;
  inputs << State::Code::Zero(),
      scene.has_observer ? observer_inputs(state, state.arms[arm])
                         : Vector<kObserverInputs>::Zero().eval(),
      scene.has_grid, scene.flow.size() > 0, scene.tracks.size() > 0, state.count == 2,
      state.count == 3, ramp(width, 2, 3.5f), ramp(width, 3.5f, 5), ramp(width, 5, 7),
      ramp(width, 7, 12), ramp(width, 12, 30), in / (in + 4), out / (out + 4),
      (in + out) / (in + out + 2), (in + out) / (in + out + 12),
      std::min(in, out) / (std::min(in, out) + 3);
  return inputs;
}

Vector<kPairInputs> Posterior::pair_inputs(const Layout& layout, int first, int second) const {
  const Arm &a = layout.arms[first], &b = layout.arms[second];
  const float angle = float(angle_between(a, b) / kDegree);
  const float ratio = float((a.width - b.width) / (a.width + b.width));
  const float narrow = float(std::min(a.width, b.width)), wide = float(std::max(a.width, b.width));
  Vector<kPairInputs> inputs;
  inputs << bump(180 - angle, 1), bump(180 - angle, 4), bump(180 - angle, 15),
      ramp(angle, 110, 160), bump(90 - angle, 1.5f), bump(90 - angle, 8), bump(90 - angle, 25),
      ramp(angle, 60, 20), bump(ratio, 0.02f), bump(ratio, 0.08f), bump(ratio, 0.25f),
      ramp(narrow, 3, 7), ramp(narrow, 7, 20), ramp(wide, 3, 7), ramp(wide, 7, 20),
      layout.count == 2, layout.count == 3, scene.corridors.has_value(), scene.has_observer;
  return inputs;
}

// Recomputes what the last move changed.
void Posterior::refresh(State& state) const {
  const Layout& known = state.known;
  const auto codes = state.codes;
  const auto known_end = known.arms.begin() + known.count;
  bool turned = state.count != known.count;
  for (int i = 0; i < state.count; ++i) {
    const Arm& arm = state.arms[i];
    turned = turned || arm.heading != known.arms[i].heading;
    if (!scene.corridors) {
      state.codes[i].fill(State::Code::Zero());
    } else if (const auto same = std::find(known.arms.begin(), known_end, arm);
               same != known_end && state.center == known.center) {
      state.codes[i] = codes[same - known.arms.begin()];
    } else {
      const auto sides = scene.corridors->sides(state.center.cast<float>(), arm);
      for (size_t m = 0; m < weights_.size(); ++m) {
        Vector<kSideCode> left, right;
        static_assert(kSideCode == kLayerBlock && Corridors::Side::SizeAtCompileTime % 4 == 0);
        apply_layer_twice(weights_[m].side.matrix.data(), int(sides[0].size()), sides[0].data(),
                          sides[1].data(), left.data(), right.data());
        state.codes[i][m] << left.cwiseMax(right), left.cwiseMin(right);
      }
    }
  }
  if (turned) state.log_headings = prior.log_headings(state);
  state.known = state;
}

sampling::Density Posterior::operator()(State& state) const {
  const double log_widths = prior.log_widths(state);
  if (!(log_widths > -INFINITY)) return {log_widths, 0};
  refresh(state);
  const double log_prior = state.log_headings + log_widths +
                           log_normal(state.center.x(), scene.spread) +
                           log_normal(state.center.y(), scene.spread);
  if (!scene.corridors && scene.tracks.size() == 0) return {log_prior, 0};

  state.traffic.setZero();
  float score = flow.log_likelihood(state, &state.traffic);
  score += tracks.log_likelihood(state, &state.traffic);
  float networks = 0;
  for (int i = 0; i < state.count; ++i) {
    Vector<kArmInputs> inputs = arm_inputs(state, i);
    for (size_t m = 0; m < weights_.size(); ++m) {
      inputs.head<2 * kSideCode>() = state.codes[i][m];
      networks += weights_[m].arm(inputs);
    }
    for (int j = 0; j < i; ++j) {
      const Vector<kPairInputs> pair = pair_inputs(state, i, j);
      for (const Member& member : weights_) networks += member.pair(pair);
    }
  }
  return {log_prior, score + networks / weights_.size()};
}

void Posterior::add_gradient(const Layout& layout, float scale, Weights& gradient) const {
  State state{layout};
  refresh(state);
  scale /= weights_.size();
  // The lanes' few parameters, by forward differences.
  const auto add_lanes = [&](const TrafficLikelihood& likelihood, const Traffic& groups,
                             LogLaneParameters Member::* lanes) {
    constexpr float kStep = 0.01f;
    const float here = likelihood.log_likelihood(layout, &state.traffic);
    for (int i = 0; i < kLaneParameters && groups.size() > 0; ++i) {
      LogLaneParameters moved = mean_of(weights_, lanes);
      moved[i] += kStep;
      const float there = TrafficLikelihood(groups, moved).log_likelihood(layout, nullptr);
      for (Member& slopes : gradient) (slopes.*lanes)[i] += scale * (there - here) / kStep;
    }
  };
  add_lanes(flow, scene.flow, &Member::flow);
  add_lanes(tracks, scene.tracks, &Member::tracks);

  for (size_t m = 0; m < weights_.size(); ++m)
    for (int i = 0; i < layout.count; ++i) {
      const Member& member = weights_[m];
      for (int j = 0; j < i; ++j)
        member.pair.back(pair_inputs(layout, i, j), scale, gradient[m].pair);
      Vector<kArmInputs> inputs = arm_inputs(state, i);
      inputs.head<2 * kSideCode>() = state.codes[i][m];
      const Vector<kArmInputs> slope = member.arm.back(inputs, scale, gradient[m].arm);
      if (!scene.corridors) continue;
      const auto sides = scene.corridors->sides(layout.center.cast<float>(), layout.arms[i]);
      const auto by_max = slope.head<kSideCode>(), by_min = slope.segment<kSideCode>(kSideCode);
      const Eigen::Array<bool, kSideCode, 1> left_leads =
          member.side(sides[0]).array() > member.side(sides[1]).array();
      member.side.back(sides[0], left_leads.select(by_max, by_min), gradient[m].side);
      member.side.back(sides[1], left_leads.select(by_min, by_max), gradient[m].side);
    }
}

}  // namespace streetform::junction
