// Adds a street right through the junction, or removes one. This joins a plain road to a
// crossroads where the T between them is unlikely.
#include "junction/newborn.h"

namespace streetform::junction {
namespace {

// A choice numbers the places of the two arms, among `count` arms with both.
int choices(int count) { return count * (count - 1); }

}  // namespace

// The second arm is drawn as its bend from straight on, and the logarithm of its width ratio.
void add_street_birth_and_death(Moves& moves) {
  moves.add(
      {"add street",
       [](const State& state) {
         return state.count == 2 ? 2 : state.count + 2 <= kMostArms ? 0.1 : 0;
       },
       [](const State& state, sampling::Random& random) {
         Draw draw{random.index(choices(state.count + 2)), Eigen::Vector4d::Zero()};
         draw.values.head<2>() = newborn::draw(state, random);
         draw.values[2] = newborn::kStraight.heading.draw(random);
         draw.values[3] = newborn::kStraight.log_width.draw(random);
         return draw;
       },
       [](const State& state, const Draw& draw) {
         return newborn::log_density(state, draw.values.head<2>()) +
                std::log(newborn::kStraight.heading.density(wrapped(draw.values[2])) *
                         newborn::kStraight.log_width.density(draw.values[3]) /
                         choices(state.count + 2));
       },
       [](State& state, Draw& draw) {
         const Eigen::Vector4d u = draw.values;
         const int places = state.count + 1;
         insert_arm(state, draw.choice % places, {u[0], std::exp(u[1])});
         insert_arm(state, draw.choice / places, {u[0] + kPi + u[2], std::exp(u[1] + u[3])});
         draw.values.resize(0);
         return 2 * u[1] + u[3];
       }},
      {"remove street", [](const State& state) { return state.count - 2 >= kFewestArms ? 1 : 0; },
       [](const State& state, sampling::Random& random) {
         return Draw{random.index(choices(state.count)), {}};
       },
       [](const State& state, const Draw&) { return -std::log(choices(state.count)); },
       [](State& state, Draw& draw) {
         const int places = state.count - 1;
         const Arm second = remove_arm(state, draw.choice / places),
                   first = remove_arm(state, draw.choice % places);
         draw.values = Eigen::Vector4d(within_turn(first.heading), std::log(first.width),
                                       second.heading - first.heading - kPi,
                                       std::log(second.width / first.width));
         return -std::log(first.width * second.width);
       }});
}

}  // namespace streetform::junction
