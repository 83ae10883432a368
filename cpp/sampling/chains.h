// Runs several chains, each on its own random stream, with optional parallel tempering.
#pragma once

#include "common/parallel.h"
#include "sampling/kernels.h"

namespace streetform::sampling {

struct Schedule {
  int chains;
  int64_t warmup, draws;  // steps before the first draw; draws per chain
  int thin;               // steps per draw
  uint64_t seed;
  std::vector<double> betas{1};  // one replica each; draws come from the first
  // The betas start multiplied by this, and rise to their values over half the warm-up.
  double annealed_from = 1;
  bool threaded = true;  // false for a model that cannot be called from several threads
};

struct RunTallies {
  std::vector<std::string> moves;
  std::vector<MoveTally> by_move;  // of the first replica, after the warm-up, over all chains
  MoveTally swaps;
};

// start(chain, random) gives a state. record(chain, draw, walker) hears each draw, on the chain's
// thread. The results do not depend on the thread count.
template <class State, class Start, class Record>
RunTallies run_chains(const Target<State>& target, Kernel<State>& kernel, const Schedule& schedule,
                      Start start, Record record) {
  RunTallies result;
  kernel.enrol(result.moves);
  const size_t moves = result.moves.size(), replicas = schedule.betas.size();
  std::vector<std::vector<MoveTally>> tallies(schedule.chains);  // the moves', then the swaps'
  const int64_t steps = schedule.warmup + schedule.draws * schedule.thin;

  const auto run = [&](int chain) {
    Random random(schedule.seed, chain);
    std::vector<MoveTally> counted(moves + 1), uncounted(moves + 1);
    std::vector<Walker<State>> walkers;
    for (const double beta : schedule.betas) {
      State state = start(chain, random);
      const Density density = target(state);
      walkers.push_back({std::move(state), density, beta, &target, &random, &uncounted});
    }
    for (int64_t step = 0; step < steps; ++step) {
      if (step % 64 == 0) Monitor::report((chain + double(step) / steps) / schedule.chains);
      const double cold = std::max(0.0, 1 - (2.0 * step + 1) / schedule.warmup);
      const double annealing = cold > 0 ? std::pow(schedule.annealed_from, cold) : 1;
      if (step == schedule.warmup) walkers[0].tallies = &counted;
      for (size_t i = 0; i < replicas; ++i) {
        walkers[i].beta = annealing * schedule.betas[i];
        kernel.step(walkers[i]);
      }
      // Even and odd neighbours take turns, which carries a state along the ladder fastest.
      for (size_t i = step % 2; i + 1 < replicas; i += 2) {
        Walker<State>&a = walkers[i], &b = walkers[i + 1];
        MoveTally& swaps = walkers[0].tallies->back();
        ++swaps.proposed;
        if (!accept((a.beta - b.beta) * (b.density.log_likelihood - a.density.log_likelihood),
                    random))
          continue;
        std::swap(a.state, b.state), std::swap(a.density, b.density), ++swaps.accepted;
      }
      if (const int64_t kept = step + 1 - schedule.warmup; kept > 0 && kept % schedule.thin == 0)
        record(chain, kept / schedule.thin - 1, std::as_const(walkers[0]));
    }
    tallies[chain] = std::move(counted);
  };
  if (schedule.threaded)
    parallel_for(schedule.chains, 1, run);
  else
    for (int chain = 0; chain < schedule.chains; ++chain) run(chain);

  result.by_move.resize(moves + 1);
  for (const auto& chain : tallies)
    for (size_t i = 0; i <= moves; ++i)
      result.by_move[i].proposed += chain[i].proposed,
          result.by_move[i].accepted += chain[i].accepted;
  result.swaps = result.by_move.back();
  result.by_move.pop_back();
  return result;
}

}  // namespace streetform::sampling
