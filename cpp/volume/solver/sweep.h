// Primal-dual steps over many bricks, with one pass through memory per step.
#pragma once

#include <vector>

#include "volume/bricks.h"

namespace streetform {

// Steps the `bricks`, given in ascending order with their `views`. Returns the squared length
// of each one's last move. The result does not depend on the thread count.
std::vector<float> sweep(const Grid& grid, const std::vector<int>& bricks,
                         const std::vector<const BrickView*>& views, const CostTable& table,
                         float scale, int steps);

}  // namespace streetform
