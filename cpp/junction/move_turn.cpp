// Turns one arm, one street, or the whole junction. Streets are often straight and square, so arms
// must turn together. They swing about a point on one of them, where the evidence may pin it.
#include "junction/moves.h"

namespace streetform::junction {
namespace {

constexpr int kPivots = 3;
constexpr double kPivotSpacing = 13;

Eigen::Vector2d pivot_of(const Layout& layout, int choice) {
  return choice % kPivots * kPivotSpacing * unit(layout.arms[choice / kPivots].heading);
}

// The arm itself, if its street ends at the junction.
int other_half(const Layout& layout, int arm) {
  return goes_on(layout, arm) ? opposite_of(layout, arm) : arm;
}

// Turns the arms that `turns` picks, and keeps the chosen pivot in place.
template <class Turns>
void swing(Layout& layout, int choice, double step, Turns turns) {
  layout.center += pivot_of(layout, choice);
  for (int i = 0; i < layout.count; ++i) layout.arms[i].heading += turns(i) * step;
  layout.center -= pivot_of(layout, choice);
}

}  // namespace

void add_turns(Moves& moves) {
  moves.add(walk(
      "turn arm", 1, {{1 * kDegree, 4 * kDegree, 18 * kDegree}}, [](int arms) { return arms; },
      [](Layout& layout, int arm, double step) {
        layout.arms[arm].heading += step;
        return 0.0;
      }));
  const Steps steps{{0.9 * kDegree, 2.7 * kDegree, 9 * kDegree}};
  const auto pivots = [](int arms) { return kPivots * arms; };
  moves.add(walk("turn street", 1.5, steps, pivots, [](Layout& layout, int choice, double& step) {
    const int arm = choice / kPivots, opposite = other_half(layout, arm);
    Layout turned = layout;
    swing(turned, choice, step, [&](int i) { return i == arm || i == opposite; });
    // If the reverse would turn another pair, this step maps to itself and changes nothing.
    if (other_half(turned, arm) == opposite)
      layout = turned;
    else
      step = -step;
    return 0.0;
  }));
  moves.add(walk("turn all", 1.5, steps, pivots, [](Layout& layout, int choice, double step) {
    swing(layout, choice, step, [](int) { return true; });
    return 0.0;
  }));
}

}  // namespace streetform::junction
