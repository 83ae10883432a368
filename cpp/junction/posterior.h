// The density that is sampled: the prior times a learned likelihood.
//
//     log likelihood = sum over arms of a score of its corridor, its traffic and the observer
//                    + sum over pairs of arms of a score of their angle and widths
//                    + how well flow and tracks follow the lanes
//
// It is a conditional random field: normalised over layouts, not over evidence.
#pragma once

#include <optional>

#include "junction/prior.h"
#include "junction/weights.h"
#include "sampling/kernels.h"

namespace streetform::junction {

// The evidence, about the origin. An observer is at the origin and heads along x.
struct Scene {
  std::optional<Corridors> corridors;  // if there is a grid or flow
  Traffic flow, tracks;
  bool has_grid, has_observer;
  double spread;  // the prior deviation of the centre from the origin
};

// A layout, with what was last computed for it. A move changes only the layout.
struct State : Layout {
  using Code = Vector<2 * kSideCode>;
  Layout known{{}, 0, {}};
  std::array<std::array<Code, kMostMembers>, kMostArms> codes{};  // of the arms of `known`
  double log_headings = 0;
  ArmTraffic traffic = ArmTraffic::Zero();
};

// Its arguments must outlive it.
class Posterior {
 public:
  Posterior(const Scene& scene, const Prior& prior, const Weights& weights);

  sampling::Density operator()(State& state) const;
  // Adds `scale` times the log likelihood's derivative by the weights.
  void add_gradient(const Layout& layout, float scale, Weights& gradient) const;

  size_t members() const { return weights_.size(); }

  const Scene& scene;
  const Prior& prior;
  const TrafficLikelihood flow, tracks;

 private:
  // All but the code, with which the inputs start.
  Vector<kArmInputs> arm_inputs(const State& state, int arm) const;
  Vector<kPairInputs> pair_inputs(const Layout& layout, int first, int second) const;
  void refresh(State& state) const;

  const Weights& weights_;
};

}  // namespace streetform::junction
