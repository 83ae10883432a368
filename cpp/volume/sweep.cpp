#include "volume/sweep.h"

#include "volume/parallel.h"

namespace streetform {
namespace {

constexpr int64_t kLeastRowsPerRun = 2000;  // below this, threads cost more than they save
constexpr int64_t kMostRowsPerRun = 4'000'000;  // about 0.1 s, which bounds the wait for Ctrl-C

// Splits the bricks into runs of equal work, and returns their boundaries.
std::vector<int> split(const std::vector<const BrickView*>& views) {
  int64_t total = 0, done = 0;
  for (const BrickView* view : views) total += rows_for(view->labels).count;
  const int64_t threads = std::clamp<int64_t>(total / kLeastRowsPerRun, 1, omp_get_max_threads());
  const int64_t runs = threads * (1 + total / threads / kMostRowsPerRun);
  std::vector<int> starts{0};
  for (size_t i = 0; i < views.size(); ++i) {
    done += rows_for(views[i]->labels).count;
    if (done * runs >= total * int64_t(starts.size())) starts.push_back(int(i) + 1);
  }
  return starts;
}

}  // namespace

// A brick's primal step reads the old p of the bricks before it, and its dual step the new x of
// those after it. Going backwards, both are at hand, so each brick takes both steps at once. Only
// the bricks that border an earlier run take their primal step beforehand.
std::vector<float> sweep(const Grid& grid, const std::vector<int>& bricks,
                         const std::vector<const BrickView*>& views, const CostTable& table,
                         float scale, int steps) {
  const Kernels& kernel = kernels();
  const std::vector<int> starts = split(views);
  std::vector<int> borders;
  std::vector<uint8_t> on_border(bricks.size());
  for (size_t run = 1; run + 1 < starts.size(); ++run)
    for (int i = starts[run]; i < starts[run + 1]; ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        const int other = grid.previous(bricks[i], axis);
        on_border[i] |= other >= 0 && other < bricks[starts[run]];
      }
      if (on_border[i]) borders.push_back(i);
    }
  std::vector<float> motion(bricks.size());
  for (int step = 0; step < steps; ++step) {
    parallel_for(borders.size(), 32,
                 [&](int i) { motion[borders[i]] = kernel.primal(*views[borders[i]], scale); });
    parallel_for(starts.size() - 1, 1, [&](int run) {
      for (int i = starts[run + 1] - 1; i >= starts[run]; --i) {
        if (!on_border[i]) motion[i] = kernel.primal(*views[i], scale);
        motion[i] += kernel.dual(*views[i], table, scale);
      }
    });
  }
  return motion;
}

}  // namespace streetform
