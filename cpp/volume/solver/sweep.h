// Primal-dual steps over many bricks, with one pass through memory for several steps.
#pragma once

#include <vector>

#include "volume/bricks.h"

namespace streetform {

// What ordering the steps needs, so that it does not wait for each brick's own memory.
struct Awake {
  const BrickView* view;
  int brick, labels;
};

// Steps the `bricks`, given in ascending order. Returns the squared length of each one's last
// move. The result does not depend on the thread count.
std::vector<float> sweep(const Grid& grid, const std::vector<Awake>& bricks, const CostTable& table,
                         float scale, int steps);

}  // namespace streetform
