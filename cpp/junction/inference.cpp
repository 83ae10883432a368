#include "junction/inference.h"

#include "junction/moves.h"

namespace streetform::junction {
namespace {

constexpr int kGuesses = 120;
// A warm-up of so many steps or more first scouts without leaps, and then has rounds with them.
constexpr int kShortestToAdapt = 500, kRounds = 4;
constexpr double kScoutingShare = 0.3;
constexpr int64_t kLeastThin = 8, kMostSeen = 500;  // a chain
// How far a log density may lie below the best with as many arms, and below the best of all.
constexpr double kBelowPeers = 14, kBelowAll = 30;
constexpr uint64_t kSeedStep = 0x9e3779b97f4a7c15;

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

Samples run(const Posterior& posterior, const sampling::Schedule& schedule,
            std::shared_ptr<const Atlas> atlas,
            const std::function<Layout(int chain, sampling::Random&)>& start) {
  const size_t total = schedule.chains * schedule.draws;
  Samples samples{std::vector<Layout>(schedule.chains),
                  std::vector<Layout>(total),
                  std::vector<double>(total),
                  decltype(Samples::traffic)(total),
                  {}};
  const auto begin = [&](int chain, sampling::Random& random) {
    return State{samples.starts[chain] = start(chain, random)};
  };
  const auto record = [&](int chain, int64_t draw, const sampling::Walker<State>& walker) {
    const size_t at = chain * schedule.draws + draw;
    samples.layouts[at] = walker.state, samples.log_densities[at] = walker.density.tempered(1);
    Eigen::Array<float, 1, kMostArms>::Map(samples.traffic[at].data()) =
        walker.state.traffic.colwise().sum();
  };
  Moves moves = all_moves(std::move(atlas));
  samples.tallies =
      sampling::run_chains<State>(std::cref(posterior), moves, schedule, begin, record);
  return samples;
}

// Without those of chains that had not yet settled, whose density is far below the best.
std::vector<Layout> plausible(const std::vector<Samples>& rounds) {
  const auto for_each = [&](auto visit) {
    for (const Samples& round : rounds)
      for (size_t i = 0; i < round.layouts.size(); ++i)
        visit(round.layouts[i], round.log_densities[i]);
  };
  std::array<double, kMostArms + 1> best;
  best.fill(-INFINITY);
  for_each([&](const Layout& layout, double density) {
    best[layout.count] = std::max(best[layout.count], density);
  });
  const double top = std::ranges::max(best);
  std::vector<Layout> layouts;
  for_each([&](const Layout& layout, double density) {
    if (density > std::max(best[layout.count] - kBelowPeers, top - kBelowAll))
      layouts.push_back(layout);
  });
  return layouts;
}

}  // namespace

Samples sample(const Posterior& posterior, const sampling::Schedule& schedule,
               const std::optional<Layout>& start) {
  const auto first = [&](int chain, sampling::Random& random) {
    return start ? *start : best_guess(posterior, 2 + chain % 3, random);
  };
  if (schedule.warmup < kShortestToAdapt) return run(posterior, schedule, nullptr, first);

  const int64_t scouting = int64_t(kScoutingShare * schedule.warmup);
  sampling::Schedule round = schedule;
  round.thin = int(std::max(kLeastThin, schedule.warmup / kMostSeen));
  round.warmup = scouting / 2, round.draws = scouting / 2 / round.thin, round.seed += kSeedStep;
  std::vector<Samples> rounds{run(posterior, round, nullptr, first)};

  // Goes on from the last round, and leaps by an atlas of all the rounds so far.
  const auto resume = [&](sampling::Schedule next) {
    const std::vector<Layout>& last = rounds.back().layouts;
    next.warmup = 0, next.annealed_from = 1;
    return run(posterior, next,
               std::make_shared<Atlas>(plausible(rounds), posterior.scene.has_observer),
               [&](int chain, sampling::Random&) {
                 return last[(chain + 1) * (last.size() / schedule.chains) - 1];
               });
  };
  round.draws = (schedule.warmup - scouting) / kRounds / round.thin;
  for (int i = 0; i < kRounds; ++i) round.seed += kSeedStep, rounds.push_back(resume(round));
  Samples samples = resume(schedule);
  samples.starts = rounds.front().starts;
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
