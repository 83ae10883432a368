// Redraws an arm's width about that of the arm across from it. The density has a sharp peak at
// equal widths, which a random walk seldom enters or leaves.
#include "junction/newborn.h"

namespace streetform::junction {
namespace {

const Steps& log_ratios(const Layout& layout, int arm) {
  return (goes_on(layout, arm) ? newborn::kStraight : newborn::kSquare).log_width;
}

}  // namespace

void add_snap(Moves& moves) {
  moves.add({"snap width", [](const State&) { return 7; },
             [](const State& state, sampling::Random& random) {
               Draw draw{random.index(state.count), {}};
               draw.values.setConstant(1, log_ratios(state, draw.choice).draw(random));
               return draw;
             },
             [](const State& state, const Draw& draw) {
               return std::log(log_ratios(state, draw.choice).density(draw.values[0]) /
                               state.count);
             },
             [](State& state, Draw& draw) {
               const double other = state.arms[opposite_of(state, draw.choice)].width;
               double& width = state.arms[draw.choice].width;
               const double ratio = std::exchange(draw.values[0], std::log(width / other));
               width = other * std::exp(ratio);
               return ratio - draw.values[0];
             }});
}

}  // namespace streetform::junction
