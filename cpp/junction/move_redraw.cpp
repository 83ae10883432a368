// Replaces an arm by a newborn one. That takes a side street across the road in one step, and
// lets an arm snap to a right angle or to another's width.
#include "junction/newborn.h"

namespace streetform::junction {
namespace {

Layout without(Layout layout, int arm) {
  remove_arm(layout, arm);
  return layout;
}

}  // namespace

void add_redraw(Moves& moves) {
  moves.add({"redraw arm", [](const State&) { return 2; },
             [](const State& state, sampling::Random& random) {
               const int arm = random.index(state.count);
               return Draw{arm, newborn::draw(without(state, arm), random)};
             },
             [](const State& state, const Draw& draw) {
               return newborn::log_density(without(state, draw.choice), draw.values) -
                      std::log(state.count);
             },
             [](State& state, Draw& draw) {
               const double log_width = draw.values[1];
               const Arm old =
                   std::exchange(state.arms[draw.choice], {draw.values[0], std::exp(log_width)});
               draw.values = Eigen::Vector2d(within_turn(old.heading), std::log(old.width));
               return log_width - draw.values[1];
             }});
}

}  // namespace streetform::junction
