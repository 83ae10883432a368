#include "volume/solver.h"

#include <climits>
#include <map>

#include "common/parallel.h"
#include "volume/level.h"

namespace streetform {
namespace {

constexpr double kSmallBytes = 2e6;  // a level this small is cheap with every label
constexpr int kMostSmallSteps = 1000;
constexpr double kRounding = 1e-6;  // relative error allowed for in a single-precision bound

// Values by step count.
class History {
 public:
  void add(int step, double value) { values_[step] = value; }

  // The highest value from half as many steps ago until now; infinite if none is that old.
  double highest_since_half() const {
    auto it = values_.upper_bound(values_.rbegin()->first / 2);
    if (it == values_.begin()) return INFINITY;
    double highest = (--it)->second;
    for (; it != values_.end(); ++it) highest = std::max(highest, it->second);
    return highest;
  }

 private:
  std::map<int, double> values_;
};

// Steps until the energy has settled. It falls about as 1 / steps or faster, so what the last half
// of the steps gained estimates what is left to gain.
//
// Long primal steps move surfaces through unobserved space, and long dual steps make the iterate
// feasible. The first is the coarse levels' job, so they shift to the second far more slowly.
void settle(Level& level, Solution& solution, const Effort& effort, int depth) {
  constexpr int kRound = 10, kWorthWatching = 100;
  constexpr float kHighestBalance = 6;
  const Effort::Pace pace = effort.paces[std::min(depth, 2)];
  // Coarse steps are cheap, and what they leave undone takes long to do later.
  const double tolerance = effort.tolerance / (1 + std::min(depth, 3));
  History energies;
  double least = INFINITY;
  solution.lower_bound = 0, solution.convergence.clear();
  for (solution.steps = kRound;; solution.steps += kRound) {
    level.iterate(kRound, std::min(pace.balance + solution.steps / pace.ramp, kHighestBalance),
                  effort.calm);
    // A coarse level's energy only decides when to stop, and costs as much as three steps.
    if (depth == 0 || (solution.steps % (2 * kRound) == 0 && pace.most_steps > kWorthWatching)) {
      energies.add(solution.steps, solution.energy = level.energy());
      solution.convergence.push_back({double(solution.steps), solution.energy});
      least = std::min(least, solution.energy);
      solution.stop = Stop::kSettled;
      if (energies.highest_since_half() - least <= tolerance * solution.energy) return;
    }
    solution.stop = Stop::kUnsettled;
    if (solution.steps >= pace.most_steps) return;
    level.choose_labels();
    // A guess: each level takes four times as long as the one before.
    Monitor::report((1 - 0.75 * 50 / (50 + solution.steps)) * std::pow(0.25, depth));
  }
}

// Steps a level that holds every label until its bounds are close.
Stop close_gap(Level& level, Solution& solution, double gap, int most_steps) {
  constexpr int kPatience = 4000;
  constexpr float kBalance = 2;
  History gaps;
  double least = INFINITY;
  for (int steps = 0; steps < most_steps;) {
    const int round = 20 + steps / 20;
    level.iterate(round, kBalance, 0);
    steps += round, solution.steps += round;
    solution.energy = level.energy();
    solution.convergence.push_back({double(solution.steps), solution.energy});
    solution.lower_bound = std::max(solution.lower_bound, (1 - kRounding) * level.lower_bound());
    const double left = solution.energy - solution.lower_bound;
    if (left <= gap * solution.energy) return Stop::kCertified;
    gaps.add(steps, least = std::min(least, left));
    if (steps > kPatience && least > 0.9 * gaps.highest_since_half()) break;
  }
  return Stop::kStalled;
}

// Solves the coarser grid first, unless this one is small.
std::unique_ptr<Level> descend(const Grid& grid, const Unary& unary, const Prior& prior,
                               const Effort& effort, int depth, Solution& solution) {
  std::unique_ptr<Level> level;
  if (grid.size() == 1 || bytes_to_certify(grid, prior) <= kSmallBytes) {
    level = std::make_unique<Level>(grid, unary, prior);
    const bool close =
        close_gap(*level, solution, effort.tolerance / 2,
                  depth > 0 ? effort.most_small_steps : kMostSmallSteps) == Stop::kCertified;
    solution.stop = close ? Stop::kSettled : Stop::kUnsettled;
    if (depth > 0) level->choose_labels();
    return level;
  }
  {
    const Grid coarse_grid = grid.coarser();
    const SparseUnary coarse_unary = coarsen(unary, grid, coarse_grid);
    const auto coarse = descend(coarse_grid, coarse_unary, prior, effort, depth + 1, solution);
    // Room gains a per cent or two, and costs the more the finer the level.
    const bool roomy = depth > (effort.tolerance < 0.01 ? 0 : 1);
    level = std::make_unique<Level>(grid, unary, prior, coarse.get(), roomy, depth == 0);
  }
  settle(*level, solution, effort, depth);
  if (depth > 0) level->survey();
  return level;
}

}  // namespace

std::pair<double, int> solve_plain(const Grid& grid, const Unary& unary, const Prior& prior,
                                   double target, int most_steps) {
  constexpr int kRound = 20;
  Level level(grid, unary, prior);
  for (int steps = kRound;; steps += kRound) {
    level.iterate(kRound, 1, 0);
    if (steps < most_steps && target == -INFINITY) continue;
    if (const double energy = level.energy(); energy <= target || steps >= most_steps)
      return {energy, steps};
  }
}

double bytes_to_certify(const Grid& grid, const Prior& prior) {
  return double(grid.size()) * BrickState::bytes(prior.all(), prior);
}

Solution solve(const Grid& grid, const Unary& unary, const Prior& prior, const Effort& effort,
               const std::optional<Certify>& certify) {
  Solution solution{};
  const auto level = descend(grid, unary, prior, effort, 0, solution);
  if (certify && solution.energy - solution.lower_bound <= certify->gap * solution.energy) {
    solution.stop = Stop::kCertified;
  } else if (certify && bytes_to_certify(grid, prior) > certify->memory) {
    solution.stop = Stop::kMemory;
  } else if (certify) {
    level->hold_all_labels();
    solution.stop = close_gap(*level, solution, certify->gap, INT_MAX / 2);
  }
  solution.lower_bound = std::min(solution.lower_bound, solution.energy);
  solution.shares = level->shares();
  return solution;
}

}  // namespace streetform
