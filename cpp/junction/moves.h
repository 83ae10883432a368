// The moves between layouts. Each file that adds some holds a move and its reverse.
#pragma once

#include <utility>

#include "junction/atlas.h"
#include "junction/posterior.h"

namespace streetform::junction {

// What a move draws: a discrete choice, and a few numbers.
struct Draw {
  int choice;
  Numbers values;
};

using Moves = sampling::Jumps<State, Draw>;

void add_shifts(Moves& moves);
void add_turns(Moves& moves);
void add_widenings(Moves& moves);
void add_snap(Moves& moves);
void add_redraw(Moves& moves);
void add_arm_birth_and_death(Moves& moves);
void add_street_birth_and_death(Moves& moves);
void add_leaps(Moves& moves, std::shared_ptr<const Atlas> atlas);

// Leaps need an atlas, which may be null. A move's weight may depend on the arm count alone.
inline Moves all_moves(std::shared_ptr<const Atlas> atlas) {
  Moves moves;
  add_shifts(moves), add_turns(moves), add_widenings(moves), add_snap(moves), add_redraw(moves);
  add_arm_birth_and_death(moves), add_street_birth_and_death(moves);
  if (atlas) add_leaps(moves, std::move(atlas));
  std::vector<State> by_count;
  for (int count = kFewestArms; count <= kMostArms; ++count)
    by_count.push_back({Layout{{0, 0}, count, {}}});
  moves.tabulate(by_count, [](const State& state) { return state.count - kFewestArms; });
  return moves;
}

// An even mixture of a fine, a middling and a coarse normal step, so that no move needs tuning.
struct Steps {
  std::array<double, 3> deviations;

  double draw(sampling::Random& random) const {
    const double deviation = deviations[random.index(3)];
    return deviation * random.normal();
  }

  double density(double step) const {
    double sum = 0;
    for (const double d : deviations) sum += std::exp(-0.5 * (step / d) * (step / d)) / d;
    return sum / (3 * std::sqrt(2 * kPi));
  }
};

// A move that is its own reverse: change(layout, choice, step) is undone by -step, and returns
// its log Jacobian. The choice is uniform over choices(arm count).
template <class Choices, class Change>
Moves::Step walk(const char* name, double weight, Steps steps, Choices choices, Change change) {
  return {name, [=](const State&) { return weight; },
          [=](const State& state, sampling::Random& random) {
            Draw draw{random.index(choices(state.count)), {}};
            draw.values.setConstant(1, steps.draw(random));
            return draw;
          },
          [=](const State& state, const Draw& draw) {
            return std::log(steps.density(draw.values[0]) / choices(state.count));
          },
          [=](State& state, Draw& draw) {
            const double log_jacobian = change(state, draw.choice, draw.values[0]);
            draw.values = -draw.values;
            return log_jacobian;
          }};
}

// Whether the arm is half of a street that goes through the junction.
inline bool goes_on(const Layout& layout, int arm) {
  return angle_between(layout.arms[arm], layout.arms[opposite_of(layout, arm)]) > 135 * kDegree;
}

inline void insert_arm(Layout& layout, int place, const Arm& arm) {
  for (int i = layout.count++; i > place; --i) layout.arms[i] = layout.arms[i - 1];
  layout.arms[place] = arm;
}

inline Arm remove_arm(Layout& layout, int place) {
  const Arm arm = layout.arms[place];
  for (--layout.count; place < layout.count; ++place) layout.arms[place] = layout.arms[place + 1];
  return arm;
}

}  // namespace streetform::junction
