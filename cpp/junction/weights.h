// The likelihood's learned weights: three small networks, and the lanes' parameters.
#pragma once

#include <vector>

#include "junction/corridors.h"
#include "junction/features.h"
#include "junction/lanes.h"

namespace streetform::junction {

template <int Size>
using Vector = Eigen::Matrix<float, Size, 1>;

// outputs = max(0, matrix * inputs + bias), with the bias in the last column.
template <int Outputs, int Inputs>
struct Layer {
  Eigen::Matrix<float, Outputs, Inputs + 1> matrix;

  Vector<Outputs> operator()(const Vector<Inputs>& inputs) const {
    return (matrix.template leftCols<Inputs>() * inputs + matrix.col(Inputs)).cwiseMax(0);
  }

  // Given the derivative by the outputs, adds that by the matrix to `gradient`, and returns that
  // by the inputs.
  Vector<Inputs> back(const Vector<Inputs>& inputs, Vector<Outputs> slope, Layer& gradient) const {
    slope = ((*this)(inputs).array() > 0).select(slope, 0);
    gradient.matrix.template leftCols<Inputs>() += slope * inputs.transpose();
    gradient.matrix.col(Inputs) += slope;
    return matrix.template leftCols<Inputs>().transpose().lazyProduct(slope);
  }
};

// One hidden layer, and one number out.
template <int Hidden, int Inputs>
struct Network {
  Layer<Hidden, Inputs> hidden;
  Vector<Hidden> output;

  Vector<Inputs> back(const Vector<Inputs>& inputs, float slope, Network& gradient) const {
    gradient.output += slope * hidden(inputs);
    return hidden.back(inputs, slope * output, gradient.hidden);
  }
};

constexpr int kSideCode = 16, kArmHidden = 32, kPairHidden = 16;
constexpr int kSideInputs = Boxes::kValues / Boxes::kChannels * 5;

// The side layer's input that the size of a box's value is; -1 if none. For each box there are
// obstacles, walls, and flow that is unlawful and lawful; the boxes' free space follows.
constexpr int side_input(int value, bool negative) {
  const int box = value / Boxes::kChannels, channel = value % Boxes::kChannels;
  if (channel == Boxes::kFlow) return 4 * box + 3 - negative;
  if (negative) return -1;
  return channel == Boxes::kFree ? Boxes::kValues + box : 4 * box + (channel == Boxes::kWall);
}

// One model that was trained on its own.
struct Member {
  Layer<kSideCode, kSideInputs> side;  // sums up one side of an arm in a code
  // Of the larger of the two sides' codes, the smaller, and the arm's features.
  Network<kArmHidden, 2 * kSideCode + Features::kOfArm> arm;
  Network<kPairHidden, Features::kOfPair> pair;
  LogLaneParameters flow, tracks;

  // Calls visit(name, block) in the order in which the blocks are stored.
  template <class Self, class Visit>
  static void for_blocks(Self& self, Visit visit) {
    visit("side", self.side.matrix);
    visit("arm_hidden", self.arm.hidden.matrix), visit("arm_output", self.arm.output);
    visit("pair_hidden", self.pair.hidden.matrix), visit("pair_output", self.pair.output);
    visit("flow_lanes", self.flow), visit("track_lanes", self.tracks);
  }
};

// The members' scores and lane parameters are averaged, which cancels much of what each one
// learned by chance.
constexpr int kMostMembers = 3;
using Weights = std::vector<Member>;

inline LogLaneParameters mean_of(const Weights& weights, LogLaneParameters Member::* lanes) {
  LogLaneParameters sum = LogLaneParameters::Zero();
  for (const Member& member : weights) sum += member.*lanes;
  return sum / weights.size();
}

// Zeros, for so many members.
inline Weights zero_weights(size_t members) {
  Member zero;
  Member::for_blocks(zero, [](const char*, auto& block) { block.setZero(); });
  return Weights(members, zero);
}

}  // namespace streetform::junction
