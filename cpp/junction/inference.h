// Samples layouts, and measures the gradient that the likelihood's weights are learned by.
#pragma once

#include "junction/posterior.h"
#include "sampling/chains.h"

namespace streetform::junction {

struct Samples {
  std::vector<Layout> starts;   // by chain
  std::vector<Layout> layouts;  // by chain, then draw
  std::vector<double> log_densities;
  std::vector<std::array<float, kMostArms>> traffic;  // on each arm
  sampling::RunTallies tallies;
};

// Without a `start`, each chain begins at the best of many guesses, with 2, 3 or 4 arms in turn.
// A long warm-up also fits an atlas to leap by. The moves stay fixed from the first draw on.
Samples sample(const Posterior& posterior, const sampling::Schedule& schedule,
               const std::optional<Layout>& start);

// The derivative of log P(truth | evidence): that of the truth's score, less the samples' mean.
Weights contrast(const Posterior& posterior, const Layout& truth, const Samples& samples);

}  // namespace streetform::junction
