// The members' networks side by side, laid out to be run at once.
#pragma once

#include "junction/weights.h"

namespace streetform::junction {

// An arm's corridor, summed up. For each member: the larger of the sides' codes, then the smaller.
struct alignas(64) Code {
  float values[kMostMembers][2 * kSideCode];
};

struct alignas(64) Ensemble {
  explicit Ensemble(const Weights& weights);

  void encode(const std::array<Boxes, 2>& sides, Code& code) const;
  // The members' mean score of the arms and their pairs. Without corridors, `codes` is null.
  float score(const Features& features, const Code* codes) const;

  // A row holds one input's weights, for every member; those that are missing have zeros.
  template <int Outputs>
  using Row = float[kMostMembers * Outputs];

  Row<kSideCode> side[2][Boxes::kValues], side_bias;  // for positive values, and for negative ones
  Row<kArmHidden> arm_by_code[2 * kSideCode], arm[Features::kOfArm], arm_bias, arm_output;
  Row<kPairHidden> pair[Features::kOfPair], pair_bias, pair_output;
};

}  // namespace streetform::junction
