// Turns one arm, two, or all. Streets are often straight and square, so arms must turn together.
#include "junction/moves.h"

namespace streetform::junction {

void add_turns(Moves& moves) {
  moves.add(walk(
      "turn arm", 2, {{1 * kDegree, 4 * kDegree, 25 * kDegree}}, [](int arms) { return arms; },
      [](Layout& layout, int arm, double step) {
        layout.arms[arm].heading += step;
        return 0.0;
      }));
  // Choosing one arm twice stands for all of them.
  moves.add(walk(
      "turn arms", 2, {{0.7 * kDegree, 2.5 * kDegree, 10 * kDegree}},
      [](int arms) { return arms * arms; },
      [](Layout& layout, int choice, double step) {
        const int first = choice / layout.count, second = choice % layout.count;
        for (int i = 0; i < layout.count; ++i)
          if (first == second || i == first || i == second) layout.arms[i].heading += step;
        return 0.0;
      }));
}

}  // namespace streetform::junction
