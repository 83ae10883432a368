// The surface costs of every pair of labels.
#pragma once

#include <algorithm>
#include <vector>

#include "volume/bricks.h"

namespace streetform {

class Prior {
 public:
  // `pairs` is labels x labels; entry (i, j) prices the normal that points from i into j.
  Prior(std::vector<PairCost> pairs, int labels)
      : pairs_(std::move(pairs)), labels_(labels), typical_(Eigen::ArrayXXf::Zero(labels, labels)) {
    for (int i = 0; i < labels; ++i)
      for (int j = 0; j < labels; ++j)
        for (int face = 0; face < 6 && i != j; ++face) {
          const Eigen::Vector3f normal = Eigen::Vector3f::Unit(face / 2) * (face % 2 ? 1 : -1);
          typical_(i, j) += kernels().support(pairs_[i * labels + j], normal.data()) / 6;
        }
    for (int i = 0; i < labels * labels; ++i)
      if (pairs_[i].polytope.face_count) polytopes_[i / labels] |= bit(i % labels);
    std::vector<float> costs;
    for (const float cost : typical_.reshaped())
      if (cost > 0) costs.push_back(cost);
    std::ranges::sort(costs);
    if (!costs.empty()) scale_ = costs[costs.size() / 2];
  }

  int labels() const { return labels_; }
  Labels all() const { return first_bits(labels_); }
  CostTable table() const { return {pairs_.data(), labels_}; }
  bool has_polytope(Labels among) const {
    Labels partners = 0;
    for_bits(among, [&](int label) { partners |= polytopes_[label]; });
    return partners & among;
  }
  // The mean cost of a cube's six faces.
  float typical(int i, int j) const { return typical_(i, j); }
  // The median of those over the pairs: about the size that the multipliers grow to.
  float scale() const { return scale_; }

 private:
  std::vector<PairCost> pairs_;
  int labels_;
  Eigen::ArrayXXf typical_;
  Labels polytopes_[kMaxLabels] = {};  // the labels with which each has one
  float scale_ = 1e-6f;                // stands in for zero
};

}  // namespace streetform
