// Moves a boundary's vertices onto the measurements, and smooths it where there are none.
#pragma once

#include <functional>

#include "volume/mesh/boundary.h"
#include "volume/mesh/samples.h"

namespace streetform {

// From its brick's lowest corner.
inline Quad start_of(const Crossing& crossing) {
  const auto at = [&](int k) { return float((crossing.twice[k] + 7) % 8 + 1) / 2; };
  return Quad{at(0), at(1), at(2), 0};
}

// Is told, on any thread, what the measurements near some vertices say of them.
using Listener = std::function<void(int first, int count, const Batch&)>;

// Gives each vertex's move from its start. Only the `visible` ones are drawn to measurements.
Buffer<Quad> fit(const Boundary& boundary, const Samples& samples, const Buffer<uint8_t>& labels,
                 const Buffer<uint8_t>& visible, const Listener& hear);

}  // namespace streetform
