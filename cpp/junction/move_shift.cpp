// Moves the centre, along or across an arm.
#include "junction/moves.h"

namespace streetform::junction {

void add_shifts(Moves& moves) {
  moves.add(walk(
      "shift", 3.5, {{0.6, 2, 8}}, [](int arms) { return 2 * arms; },
      [](Layout& layout, int choice, double step) {
        const double heading = layout.arms[choice / 2].heading + choice % 2 * kPi / 2;
        layout.center += step * unit(heading);
        return 0.0;
      }));
}

}  // namespace streetform::junction
