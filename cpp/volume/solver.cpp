#include "volume/solver.h"

#include <map>
#include <cstdio>

#include "volume/level.h"
#include "volume/parallel.h"
#include "volume/tune.h"

namespace streetform {
float T[32];
namespace {

constexpr double kSmallBytes = 2e6;  // a level this small is cheap with every label

// Values by step count, to compare one with that of half as many steps ago.
class History {
 public:
  void add(int step, double value) { values_[step] = value; }
  double at_half(int step) const {
    const auto after = values_.upper_bound(step / 2);
    return after == values_.begin() ? INFINITY : std::prev(after)->second;
  }
  double highest_since_half(int step) const {
    double highest = at_half(step);
    for (auto it = values_.upper_bound(step / 2); it != values_.end(); ++it)
      highest = std::max(highest, it->second);
    return highest;
  }

 private:
  std::map<int, double> values_;
};

// The energy falls about as 1 / steps or faster, so what the last half of the steps gained is an
// estimate of what is left to gain.
void settle(Level& level, Solution& solution, double tolerance, float balance) {
  History energies;
  double least = INFINITY;
  const int round = T[8];
  const bool verbose = tune("V", 0);
  auto t0 = omp_get_wtime();
  for (solution.steps = round;; solution.steps += round) {
    level.iterate(round, std::min(balance, T[14] * (1 + solution.steps / T[15])), T[7]);
    solution.energy = level.energy();
    if (verbose) fprintf(stderr, "%d %.1f %.3fs", solution.steps, solution.energy, omp_get_wtime() - t0), level.stats();
    energies.add(solution.steps, solution.energy);
    least = std::min(least, solution.energy);
    if (energies.highest_since_half(solution.steps) - least <= tolerance * solution.energy || solution.steps > T[16]) {if (tune("S",0)) fprintf(stderr," [%d %.0f %.2fs]",solution.steps,solution.energy,omp_get_wtime()-t0); return;}
    level.choose_labels();
  }
}

Stop close_gap(Level& level, Solution& solution, double gap, int most_steps) {
  constexpr int kPatience = 4000;
  History gaps;
  double least = INFINITY;
  for (int steps = 0; steps < most_steps;) {
    const int round = 20 + steps / 20;
    level.iterate(round, T[12], 0);
    steps += round, solution.steps += round;
    solution.energy = level.energy();
    solution.lower_bound = std::max(solution.lower_bound, level.lower_bound());
    const double left = solution.energy - solution.lower_bound;
    if (tune("V", 0)) fprintf(stderr, "%d %.2f %.2f\n", steps, solution.energy, solution.lower_bound);
    if (left <= gap * solution.energy) return Stop::kCertified;
    gaps.add(steps, least = std::min(least, left));
    if (steps > kPatience && least > 0.9 * gaps.at_half(steps)) break;
  }
  return Stop::kStalled;
}

// Calls `finish` with the settled level, while the levels below it are already freed.
std::unique_ptr<Level> descend(const Grid& grid, const Unary& unary, const Prior& prior,
                               Solution& solution, int depth) {
  std::unique_ptr<Level> level;
  if (grid.size() == 1 || bytes_to_certify(grid, prior) <= kSmallBytes) {
    level = std::make_unique<Level>(grid, unary, prior, nullptr);
    solution.steps = 0, solution.lower_bound = 0;
    close_gap(*level, solution, depth ? 0.01 : 0.002, 1000);
    if (depth) solution.lower_bound = 0;
    return level;
  }
  {
    const Grid coarse_grid = grid.coarser();
    const SparseUnary coarse_unary = coarsen(unary, grid, coarse_grid);
    const auto coarse = descend(coarse_grid, coarse_unary, prior, solution, depth + 1);
    level = std::make_unique<Level>(grid, unary, prior, coarse.get());
  }
  settle(*level, solution, depth ? T[10] : T[9], depth ? T[13]:T[11]);
  return level;
}

}  // namespace

double bytes_to_certify(const Grid& grid, const Prior& prior) {
  return double(grid.size()) * BrickState::bytes(prior.labels());
}

Solution solve(const Grid& grid, const Unary& unary, const Prior& prior,
               const std::optional<Certify>& certify) {
  T[0]=tune("RELAX",1.85);T[1]=tune("XQ",0.2);T[2]=tune("YP",0.7);T[3]=tune("YQ",0.25);T[4]=tune("FACES",3);T[5]=tune("PRESENT",0.04);
  T[6]=tune("FORGET",3);T[7]=tune("CALM",0.003);T[8]=tune("ROUND",10);T[9]=tune("TOL",0.005);T[10]=tune("CTOL",0.005);T[11]=tune("BAL",6);T[12]=tune("GBAL",2);T[13]=tune("CBAL",1);T[14]=tune("B0",1);T[15]=tune("BT",40);T[17]=tune("SPREAD",0.25);T[16]=tune("MAXS",300);
  Solution solution{};
  const auto level = descend(grid, unary, prior, solution, 0);
  if (certify && solution.energy - solution.lower_bound <= certify->gap * solution.energy) {
    solution.stop = Stop::kCertified;
  } else if (certify && bytes_to_certify(grid, prior) > certify->memory) {
    solution.stop = Stop::kMemory;
  } else if (certify) {
    level->hold_all_labels();
    solution.stop = close_gap(*level, solution, certify->gap, INT_MAX);
  }
  solution.lower_bound = std::min(solution.lower_bound, solution.energy);
  solution.shares = level->shares();
  return solution;
}

}  // namespace streetform
