// Moves the centre, along or across an arm.
#include "junction/moves.h"

namespace streetform::junction {

void add_shifts(Moves& moves) {
  moves.add(walk(
      "shift", 3, {{0.35, 1.2, 7}}, [](int arms) { return 2 * arms; },
      [](Layout& layout, int choice, double step) {
        const double heading = layout.arms[choice / 2].heading + choice % 2 * kPi / 2;
        layout.center += step * Eigen::Vector2d(std::cos(heading), std::sin(heading));
        return 0.0;
      }));
}

}  // namespace streetform::junction
