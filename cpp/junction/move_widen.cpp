// Scales the width of an arm, or of a whole street. The Jacobian is the factor, once per arm.
#include "junction/moves.h"

namespace streetform::junction {
namespace {

// What stays in place as a street widens, as a share of its width from the middle. The evidence
// often pins one kerb or one lane, and not the middle.
constexpr std::array kFixedLines{-0.5, -0.25, 0.0, 0.25, 0.5};
constexpr int kLines = int(kFixedLines.size());

}  // namespace

void add_widenings(Moves& moves) {
  const Steps steps{{0.1, 0.3, 0.7}};
  moves.add(walk(
      "widen arm", 1, steps, [](int arms) { return arms; },
      [](Layout& layout, int arm, double step) {
        layout.arms[arm].width *= std::exp(step);
        return step;
      }));
  moves.add(walk(
      "widen street", 9, steps, [](int arms) { return kLines * arms; },
      [](Layout& layout, int choice, double step) {
        Arm& arm = layout.arms[choice / kLines];
        const double gain = arm.width * std::expm1(step);
        layout.center += kFixedLines[choice % kLines] * gain * unit(arm.heading + kPi / 2);
        arm.width += gain;
        if (!goes_on(layout, choice / kLines)) return step;
        layout.arms[opposite_of(layout, choice / kLines)].width *= std::exp(step);
        return 2 * step;
      }));
}

}  // namespace streetform::junction
