// The surface prior, from its array.
#pragma once

#include "bindings/common.h"
#include "volume/prior.h"

namespace streetform {

// `table` is (labels, labels, 4), with the fields of PairCost.
inline Prior to_prior(const Array<float>& table) {
  require_shape(table, {-1, table.shape(0), 4});
  const int labels = int(table.shape(0));
  if (labels < 2 || labels > kMaxLabels) throw std::invalid_argument("needs 2 to 64 labels");
  const auto* pairs = reinterpret_cast<const PairCost*>(table.data());
  return Prior({pairs, pairs + labels * labels}, labels);
}

}  // namespace streetform
