#include "junction/chains.h"

#include "junction/moves.h"

namespace streetform::junction {
namespace {

constexpr int kGuesses = 120;
constexpr size_t kMostFitted = 2000;
// How far a log density may lie below the best with as many arms, and below the best of all.
constexpr double kBelowPeers = 14, kBelowAll = 30;
constexpr uint64_t kSeedStep = 0x9e3779b97f4a7c15;

// A square junction, with one arm towards the observer if there is one.
Layout guess(const Posterior& posterior, int count, sampling::Random& random) {
  const bool observed = posterior.scene.has.observer;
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

Layout best_guess(const Posterior& posterior, int count, sampling::Random& random) {
  Layout best;
  double highest = -INFINITY;
  for (int i = 0; i < kGuesses; ++i) {
    State state{guess(posterior, count, random)};
    if (const double density = posterior(state).tempered(1); i == 0 || density > highest)
      best = state, highest = density;
  }
  return best;
}

// An even choice, without those of chains that had not yet settled, whose density is far below the
// best.
std::vector<Layout> plausible(std::span<const Sample> samples) {
  std::array<double, kMostArms + 1> best;
  best.fill(-INFINITY);
  for (const Sample& sample : samples)
    best[sample.layout.count] = std::max(best[sample.layout.count], sample.log_density);
  const double top = std::ranges::max(best);
  std::vector<Layout> layouts;
  for (size_t i = 0; i < samples.size(); i += 1 + samples.size() / kMostFitted) {
    const auto& [layout, log_density, traffic] = samples[i];
    if (log_density > std::max(best[layout.count] - kBelowPeers, top - kBelowAll))
      layouts.push_back(layout);
  }
  return layouts;
}

}  // namespace

Chains::Chains(const Posterior& posterior, int count, uint64_t seed,
               const std::optional<Layout>& start)
    : posterior(posterior), starts(count), samples(count), seed_(seed) {
  parallel_for(count, 1, [&](int chain) {
    sampling::Random random(seed, chain);
    starts[chain] = start ? *start : best_guess(posterior, 2 + chain % 3, random);
  });
  latest_ = starts;
}

void Chains::run(int64_t warmup, int64_t draws, int thin, double annealed_from) {
  const sampling::Schedule schedule{int(starts.size()), warmup, draws,        thin,
                                    seed_ += kSeedStep, {1},    annealed_from};
  const auto begin = [&](int chain, sampling::Random&) { return State{latest_[chain]}; };
  const auto record = [&](int chain, int64_t, const sampling::Walker<State>& walker) {
    latest_[chain] = walker.state;
    samples[chain].push_back({walker.state, walker.density.tempered(1), walker.state.traffic});
  };
  Moves moves = all_moves(atlas_);
  auto all = sampling::run_chains<State>(std::cref(posterior), moves, schedule, begin, record);
  for (size_t i = 0; i < tallies.by_move.size(); ++i) {
    all.by_move[i].proposed += tallies.by_move[i].proposed;
    all.by_move[i].accepted += tallies.by_move[i].accepted;
  }
  tallies = std::move(all);
}

void Chains::adapt() {
  for (std::vector<Sample>& own : samples) {
    seen_.insert(seen_.end(), own.begin(), own.end());
    own.clear();
  }
  tallies = {};
  atlas_ = std::make_shared<Atlas>(plausible(seen_), posterior.scene.has.observer);
}

}  // namespace streetform::junction
