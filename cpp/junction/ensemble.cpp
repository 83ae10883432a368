#include "junction/ensemble.h"

namespace streetform::junction {
namespace {

using cloned::kBlock;

constexpr float kEmpty = 0.004f;  // a box with less holds only the tables' rounding

// The outputs of a layer, as they are added up. They are meant to stay in registers.
template <int Size>
struct Sums {
  static constexpr int kBlocks = Size / kBlock;
  using Block = float __attribute__((vector_size(4 * kBlock)));

  SF_IN_CLONE void add(const float* row, float input) {
#pragma GCC unroll 8
    for (int block = 0; block < kBlocks; ++block) add(block, row, input);
  }

  SF_IN_CLONE void add(int block, const float* row, float input) {
    blocks[block] += reinterpret_cast<const Block*>(row)[block] * input;
  }

  SF_IN_CLONE void store(float* out) const {
#pragma GCC unroll 8
    for (int block = 0; block < kBlocks; ++block)
      reinterpret_cast<Block*>(out)[block] = blocks[block];
  }

  // Adds the rectified sums, times the `output` weights, to a block of `totals`.
  SF_IN_CLONE void finish(const float* output, float* totals) const {
    alignas(64) float hidden[Size];
    store(hidden);
#pragma GCC unroll 8
    for (int at = 0; at < Size; at += kBlock)
#pragma omp simd simdlen(kBlock)
      for (int i = 0; i < kBlock; ++i)
        totals[i] += output[at + i] * cloned::max(hidden[at + i], 0.f);
  }

  Block blocks[kBlocks] = {};
};

// Most boxes are empty, so only the others' rows are added.
SF_CLONED void encode_sides(const Ensemble& ensemble, const Boxes* sides, Code& code) {
  constexpr int kOutputs = kMostMembers * kSideCode, kWords = Boxes::kValues / 64;
  alignas(64) uint8_t filled[2][Boxes::kValues];
  alignas(64) uint32_t rows[2][Boxes::kValues];
  for (int side = 0; side < 2; ++side)
#pragma omp simd
    for (int at = 0; at < Boxes::kValues; ++at) {
      const float value = sides[side].values[at];
      filled[side][at] = __builtin_fabsf(value) > kEmpty;
      rows[side][at] = (value < 0 ? Boxes::kValues + at : at) * kOutputs;
    }
  uint64_t words[2][kWords];
  for (int side = 0; side < 2; ++side)
    for (int word = 0; word < kWords; ++word)
      words[side][word] = cloned::packed(filled[side] + 64 * word);
  alignas(64) float outputs[2][kOutputs];
  for (int side = 0; side < 2; ++side) {
    Sums<kOutputs> sums;
    sums.add(ensemble.side_bias, 1);
    for (int word = 0; word < kWords; ++word)
      for (uint64_t left = words[side][word]; left; left &= left - 1) {
        const size_t at = 64 * word + __builtin_ctzll(left);
        sums.add(ensemble.side[0][0] + rows[side][at], sides[side].values[at]);
      }
    sums.store(outputs[side]);
  }
  for (int member = 0; member < kMostMembers; ++member)
#pragma omp simd simdlen(kBlock)
    for (int i = 0; i < kSideCode; ++i) {
      const float left = cloned::max(outputs[0][member * kSideCode + i], 0.f);
      const float right = cloned::max(outputs[1][member * kSideCode + i], 0.f);
      code.values[member][i] = cloned::max(left, right);
      code.values[member][kSideCode + i] = cloned::min(left, right);
    }
}

SF_CLONED float score_all(const Ensemble& ensemble, const Features& features, const Code* codes) {
  alignas(64) float totals[kBlock] = {};
  for (int arm = 0; arm < features.arms; ++arm) {
    Sums<kMostMembers * kArmHidden> sums;
    sums.add(ensemble.arm_bias, 1);
    for (int input = 0; codes && input < 2 * kSideCode; ++input)
#pragma GCC unroll 8
      for (int block = 0; block < sums.kBlocks; ++block)
        sums.add(block, ensemble.arm_by_code[input],
                 codes[arm].values[block * kBlock / kArmHidden][input]);
    const int of_observer = features.arm[Features::kOnArm][arm] > 0 ? Features::kOfObserver
                            : features.arm[0][arm] > 0              ? Features::kOnArm
                                                                    : 0;
    for (int input = 0; input < of_observer; ++input)
      sums.add(ensemble.arm[input], features.arm[input][arm]);
    for (int input = Features::kOfObserver; input < Features::kOfArm; ++input)
      sums.add(ensemble.arm[input], features.arm[input][arm]);
    sums.finish(ensemble.arm_output, totals);
  }
  for (int pair = 0; pair < features.pairs; ++pair) {
    Sums<kMostMembers * kPairHidden> sums;
    sums.add(ensemble.pair_bias, 1);
    for (int input = 0; input < Features::kOfPair; ++input)
      sums.add(ensemble.pair[input], features.pair[input][pair]);
    sums.finish(ensemble.pair_output, totals);
  }
  float total = 0;
#pragma omp simd reduction(+ : total) simdlen(kBlock)
  for (int i = 0; i < kBlock; ++i) total += totals[i];
  return total;
}

}  // namespace

Ensemble::Ensemble(const Weights& weights)
    : side{},
      side_bias{},
      arm_by_code{},
      arm{},
      arm_bias{},
      arm_output{},
      pair{},
      pair_bias{},
      pair_output{} {
  for (size_t m = 0; m < weights.size(); ++m) {
    const auto set = [&](float* row, const auto& column) {
      Eigen::VectorXf::Map(row + m * column.size(), column.size()) = column;
    };
    const auto& of_side = weights[m].side.matrix;
    for (int value = 0; value < Boxes::kValues; ++value)
      for (const bool negative : {false, true})
        if (const int input = side_input(value, negative); input >= 0)
          set(side[negative][value], of_side.col(input) * (negative ? -1.f : 1.f));
    set(side_bias, of_side.rightCols<1>());

    const auto& of_arm = weights[m].arm.hidden.matrix;
    for (int i = 0; i < 2 * kSideCode; ++i) set(arm_by_code[i], of_arm.col(i));
    for (int i = 0; i < Features::kOfArm; ++i) set(arm[i], of_arm.col(2 * kSideCode + i));
    set(arm_bias, of_arm.rightCols<1>());
    set(arm_output, weights[m].arm.output / weights.size());

    const auto& of_pair = weights[m].pair.hidden.matrix;
    for (int i = 0; i < Features::kOfPair; ++i) set(pair[i], of_pair.col(i));
    set(pair_bias, of_pair.rightCols<1>());
    set(pair_output, weights[m].pair.output / weights.size());
  }
}

void Ensemble::encode(const std::array<Boxes, 2>& sides, Code& code) const {
  encode_sides(*this, sides.data(), code);
}

float Ensemble::score(const Features& features, const Code* codes) const {
  return score_all(*this, features, codes);
}

}  // namespace streetform::junction
