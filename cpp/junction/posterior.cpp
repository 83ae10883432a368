#include "junction/posterior.h"

#include <algorithm>

namespace streetform::junction {

Scene::Scene(const OccupancyGrid& grid, Traffic flow_, Traffic tracks_, bool has_observer,
             double spread)
    : flow(std::move(flow_)),
      tracks(std::move(tracks_)),
      has{grid.cells.size() > 0, flow.size() > 0, tracks.size() > 0, has_observer},
      spread(spread) {
  if (has.grid || has.flow) corridors.emplace(grid, flow);
}

Posterior::Posterior(const Scene& scene, const Prior& prior, const Weights& weights)
    : scene(scene),
      prior(prior),
      weights(weights),
      flow_(scene.flow, mean_of(weights, &Member::flow)),
      tracks_(scene.tracks, mean_of(weights, &Member::tracks)),
      ensemble_(std::make_unique<Ensemble>(weights)) {}

// An arm that the last move left alone keeps its code, though it may have another place.
void Posterior::update_codes(State& state, const PlainLayout& plain) const {
  const auto known =
      std::span(state.known.arms).first(state.center == state.known.center ? state.known.count : 0);
  std::array<Boxes, 2> sides[kMostArms];
  std::array<Code, kMostArms> moved;
  std::array<int, kMostArms> was;
  for (int i = 0; i < state.count; ++i) {
    was[i] = int(std::ranges::find(known, state.arms[i]) - known.begin());
    if (was[i] == std::ssize(known))
      scene.corridors->read(plain, i, sides[i]);
    else if (was[i] != i)
      moved[i] = state.codes[was[i]];
  }
  // After all the reading, so that the tables do not push the weights out of the cache.
  for (int i = 0; i < state.count; ++i)
    if (was[i] == std::ssize(known))
      ensemble_->encode(sides[i], state.codes[i]);
    else if (was[i] != i)
      state.codes[i] = moved[i];
}

sampling::Density Posterior::operator()(State& state) const {
  const double log_widths = prior.log_widths(state);
  if (!(log_widths > -INFINITY)) return {log_widths, 0};
  const PlainLayout plain(state);
  if (scene.corridors) update_codes(state, plain);
  if (!std::ranges::equal(std::span(state.arms).first(state.count),
                          std::span(state.known.arms).first(state.known.count), {}, &Arm::heading,
                          &Arm::heading))
    state.log_headings = prior.log_headings(state);
  state.known = state;
  const double log_prior =
      state.log_headings + log_widths + log_normal(state.center.squaredNorm(), scene.spread, 2);
  if (!scene.corridors && !scene.has.tracks) return {log_prior, 0};

  state.traffic = {};
  float score = flow_.log_likelihood(plain, state.traffic);
  score += tracks_.log_likelihood(plain, state.traffic);
  score += ensemble_->score({plain, state.traffic, scene.has},
                            scene.corridors ? state.codes.data() : nullptr);
  return {log_prior, score};
}

}  // namespace streetform::junction
