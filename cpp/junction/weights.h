// The likelihood's learned weights: three small networks, and the lanes' parameters.
#pragma once

#include "junction/corridors.h"
#include "junction/lanes.h"

namespace streetform::junction {

template <int Size>
using Vector = Eigen::Matrix<float, Size, 1>;

// outputs = max(0, matrix * inputs + bias), with the bias in the last column.
template <int Outputs, int Inputs>
struct Layer {
  Eigen::Matrix<float, Outputs, Inputs + 1> matrix;

  Vector<Outputs> operator()(const Vector<Inputs>& inputs) const {
    Vector<Outputs> sums = matrix.col(Inputs);
    for (int i = 0; i < Inputs; ++i) sums += matrix.col(i) * inputs[i];
    return sums.cwiseMax(0);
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

  float operator()(const Vector<Inputs>& inputs) const { return output.dot(hidden(inputs)); }

  Vector<Inputs> back(const Vector<Inputs>& inputs, float slope, Network& gradient) const {
    gradient.output += slope * hidden(inputs);
    return hidden.back(inputs, slope * output, gradient.hidden);
  }
};

constexpr int kSideCode = 16, kObserverInputs = 20;
constexpr int kArmInputs = 2 * kSideCode + kObserverInputs + 15, kPairInputs = 19;

struct Weights {
  Layer<kSideCode, Corridors::Side::RowsAtCompileTime> side;  // sums up one side of an arm
  Network<32, kArmInputs> arm;
  Network<16, kPairInputs> pair;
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

}  // namespace streetform::junction
