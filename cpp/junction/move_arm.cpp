// Adds an arm at a random place in the list, or removes one.
#include "junction/newborn.h"

namespace streetform::junction {

void add_arm_birth_and_death(Moves& moves) {
  moves.add({"add arm",
             [](const State& state) {
               return state.count < 4 ? 4 : state.count < kMostArms ? 1 : 0;
             },
             [](const State& state, sampling::Random& random) {
               return Draw{random.index(state.count + 1), newborn::draw(state, random)};
             },
             [](const State& state, const Draw& draw) {
               return newborn::log_density(state, draw.values) - std::log(state.count + 1);
             },
             [](State& state, Draw& draw) {
               const double log_width = draw.values[1];
               insert_arm(state, draw.choice, {draw.values[0], std::exp(log_width)});
               draw.values.resize(0);
               return log_width;
             }},
            {"remove arm", [](const State& state) { return state.count > kFewestArms ? 3 : 0; },
             [](const State& state, sampling::Random& random) {
               return Draw{random.index(state.count), {}};
             },
             [](const State& state, const Draw&) { return -std::log(state.count); },
             [](State& state, Draw& draw) {
               const Arm arm = remove_arm(state, draw.choice);
               draw.values = Eigen::Vector2d(within_turn(arm.heading), std::log(arm.width));
               return -draw.values[1];
             }});
}

}  // namespace streetform::junction
