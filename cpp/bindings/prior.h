// The surface prior, from its arrays.
#pragma once

#include "bindings/common.h"
#include "volume/solver/prior.h"

namespace streetform {

// The four numbers of a PairCost; its polytope's faces (F, 4) and edges (E, 6).
using ShapeArrays = std::tuple<std::array<float, 4>, Array<float>, Array<float>>;
// The distinct shapes, and which of them each ordered pair of labels has, (labels, labels).
using PriorArrays = std::pair<std::vector<ShapeArrays>, Array<int32_t>>;

// The result points into the arrays.
inline PairCost to_cost(const ShapeArrays& shape) {
  const auto& [numbers, face_array, edge_array] = shape;
  const auto faces = rows_of<Polytope::Face>(face_array);
  const auto edges = rows_of<Polytope::Edge>(edge_array);
  const Polytope polytope{faces.data(), edges.data(), int(faces.size()), int(edges.size())};
  return {numbers[0], numbers[1], numbers[2], numbers[3], polytope};
}

inline Prior to_prior(const PriorArrays& arrays) {
  const auto& [shapes, choice] = arrays;
  require_shape(choice, {-1, choice.shape(0)});
  const int labels = int(choice.shape(0));
  if (labels < 2 || labels > kMaxLabels) throw std::invalid_argument("needs 2 to 64 labels");
  std::vector<PairCost> pairs;
  for (int i = 0; i < labels * labels; ++i) pairs.push_back(to_cost(shapes.at(choice.data()[i])));
  return Prior(std::move(pairs), labels);
}

}  // namespace streetform
