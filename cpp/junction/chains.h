// Markov chains over layouts, which can be run on, and can learn where to leap.
#pragma once

#include "junction/atlas.h"
#include "junction/posterior.h"
#include "sampling/chains.h"

namespace streetform::junction {

struct Sample {
  Layout layout;
  double log_density;
  ArmTraffic traffic;
};

// The posterior must outlive it.
class Chains {
 public:
  // Without a `start`, each chain begins at the best of many guesses, with 2, 3 or 4 arms in turn.
  Chains(const Posterior& posterior, int count, uint64_t seed, const std::optional<Layout>& start);

  // Goes on from where the chains are, and adds to the samples and tallies.
  void run(int64_t warmup, int64_t draws, int thin, double annealed_from);

  // Fits the atlas that the chains leap by to all that they have drawn. The samples and tallies
  // start afresh, so those always come from one set of moves, which keeps the posterior exactly.
  void adapt();

  const Posterior& posterior;
  std::vector<Layout> starts;
  std::vector<std::vector<Sample>> samples;  // by chain
  sampling::RunTallies tallies;

 private:
  uint64_t seed_;
  std::vector<Layout> latest_;
  std::vector<Sample> seen_;
  std::shared_ptr<const Atlas> atlas_;
};

}  // namespace streetform::junction
