// Minimises the labelling energy, coarse to fine.
#pragma once

#include <optional>

#include "volume/prior.h"
#include "volume/shares.h"
#include "volume/unary.h"

namespace streetform {

enum class Stop {
  kSettled,    // the energy stopped falling; no gap was asked for
  kUnsettled,  // it was still moving at the limit on steps
  kCertified,  // the gap that was asked for is reached
  kStalled,    // the gap stopped closing before that
  kMemory,     // certifying needs more memory than there is
};

struct Certify {
  double gap;     // (energy - lower bound) / energy
  double memory;  // bytes
};

// Energies count from the sum of each voxel's cheapest cost.
struct Solution {
  Shares shares;
  double energy, lower_bound;
  int steps;  // at full resolution
  Stop stop;
  std::vector<std::array<double, 2>> convergence;  // steps and energy, at full resolution
};

// How far to go.
struct Effort {
  // A level's balance, see `Level::iterate`, starts here and gains 1 in `ramp` steps.
  struct Pace {
    float balance, ramp;
    int most_steps;
  };
  double tolerance;      // stops when the energy is likely to be within this share of the minimum
  float calm;            // a brick rests while it and its neighbours move less
  Pace paces[3];         // at full resolution, at half, and coarser
  int most_small_steps;  // on a coarsest level, which holds every label
};

constexpr int kMostSteps = 4000;

Solution solve(const Grid& grid, const Unary& unary, const Prior& prior, const Effort& effort,
               const std::optional<Certify>& certify);

// The benchmarks' baseline: every label in every brick, at one level, until the energy is at most
// `target`. Gives the energy and the steps.
std::pair<double, int> solve_plain(const Grid& grid, const Unary& unary, const Prior& prior,
                                   double target, int most_steps);

// What a bound needs: every label in every brick.
double bytes_to_certify(const Grid& grid, const Prior& prior);

}  // namespace streetform
