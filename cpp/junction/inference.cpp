#include "junction/inference.h"

#include "junction/moves.h"

namespace streetform::junction {
namespace {

constexpr int kGuesses = 150;

// A square junction, with one arm towards the observer if there is one.
Layout guess(const Posterior& posterior, int count, sampling::Random& random) {
  const bool observed = posterior.scene.has_observer;
  Layout layout{{}, count, {}};
  for (double& coordinate : layout.center)
    coordinate = 0.5 * posterior.scene.spread * random.normal();
  if (observed)
    layout.center = Eigen::Vector2d(1.5 * std::abs(layout.center.x()), 0.2 * layout.center.y());
  const double first = observed ? kPi : 2 * kPi * random.uniform();
  const double width =
      std::exp(posterior.prior.log_width + posterior.prior.shared_deviation * random.normal());
  const int skipped = random.index(3);
  for (int i = 0; i < count; ++i) {
    const int quarter = i == 0 ? 0 : count == 2 ? 2 : 1 + (skipped + i) % 3;
    layout.arms[i] = {first + quarter * kPi / 2 + 2 * kDegree * random.normal(), width};
  }
  return layout;
}

}  // namespace

Samples sample(const Posterior& posterior, const sampling::Schedule& schedule,
               const std::optional<Layout>& start) {
  const size_t total = schedule.chains * schedule.draws;
  Samples samples{std::vector<Layout>(schedule.chains),
                  std::vector<Layout>(total),
                  std::vector<double>(total),
                  decltype(Samples::traffic)(total),
                  {}};
  const auto begin = [&](int chain, sampling::Random& random) {
    Layout& best = samples.starts[chain];
    if (start) return State{best = *start};
    double highest = -INFINITY;
    for (int i = 0; i < kGuesses; ++i) {
      State state{guess(posterior, 2 + chain % 3, random)};
      if (const double density = posterior(state).tempered(1); i == 0 || density > highest)
        best = state, highest = density;
    }
    return State{best};
  };
  const auto record = [&](int chain, int64_t draw, const sampling::Walker<State>& walker) {
    const size_t at = chain * schedule.draws + draw;
    samples.layouts[at] = walker.state, samples.log_densities[at] = walker.density.tempered(1);
    Eigen::Array<float, 1, kMostArms>::Map(samples.traffic[at].data()) =
        walker.state.traffic.colwise().sum();
  };
  Moves moves = all_moves();
  samples.tallies =
      sampling::run_chains<State>(std::cref(posterior), moves, schedule, begin, record);
  return samples;
}

Weights contrast(const Posterior& posterior, const Layout& truth, const Samples& samples) {
  Weights gradient = zero_weights(posterior.members());
  posterior.add_gradient(truth, 1, gradient);
  for (const Layout& layout : samples.layouts)
    posterior.add_gradient(layout, -1.f / samples.layouts.size(), gradient);
  return gradient;
}

}  // namespace streetform::junction
