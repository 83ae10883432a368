// Scales the width of an arm, or of a whole street. The Jacobian is the factor, once per arm.
#include "junction/moves.h"

namespace streetform::junction {

void add_widenings(Moves& moves) {
  const Steps steps{{0.06, 0.2, 0.5}};
  const auto arms = [](int count) { return count; };
  moves.add(walk("widen arm", 1, steps, arms, [](Layout& layout, int arm, double step) {
    layout.arms[arm].width *= std::exp(step);
    return step;
  }));
  moves.add(walk("widen street", 1.5, steps, arms, [](Layout& layout, int arm, double step) {
    layout.arms[arm].width *= std::exp(step);
    layout.arms[opposite_of(layout, arm)].width *= std::exp(step);
    return 2 * step;
  }));
}

}  // namespace streetform::junction
