// The density that is sampled: the prior times a learned likelihood.
//
//     log likelihood = sum over arms of a score of its corridor, its traffic and the observer
//                    + sum over pairs of arms of a score of their angle and widths
//                    + how well flow and tracks follow the lanes
//
// It is a conditional random field: normalised over layouts, not over evidence.
#pragma once

#include <memory>
#include <optional>

#include "junction/ensemble.h"
#include "junction/prior.h"
#include "junction/traffic_likelihood.h"
#include "sampling/kernels.h"

namespace streetform::junction {

// The evidence, about the origin. An observer is at the origin and heads along x.
struct Scene {
  Scene(const OccupancyGrid& grid, Traffic flow, Traffic tracks, bool has_observer, double spread);

  Traffic flow, tracks;
  Kinds has;
  std::optional<Corridors> corridors;  // if there is a grid or flow
  double spread;                       // the prior deviation of the centre from the origin
};

// A layout, with what was last computed for it. A move changes only the layout.
struct State : Layout {
  Layout known{{0, 0}, 0, {}};
  double log_headings = 0;
  ArmTraffic traffic{};
  std::array<Code, kMostArms> codes{};  // of the arms of `known`
};

// Its arguments must outlive it.
class Posterior {
 public:
  Posterior(const Scene& scene, const Prior& prior, const Weights& weights);

  sampling::Density operator()(State& state) const;

  const Scene& scene;
  const Prior& prior;
  const Weights& weights;

 private:
  void update_codes(State& state, const PlainLayout& plain) const;

  TrafficLikelihood flow_, tracks_;
  std::unique_ptr<const Ensemble> ensemble_;
};

}  // namespace streetform::junction
