// A brick's primal step reads the old p of the bricks before it, and its dual step the new x of
// those after it. Going backwards, both are at hand, so a brick takes both at once. The next step
// can follow one slab of bricks behind, while that slab is still in the cache.
//
// Each thread takes a run of slabs through several steps, giving up one slab per step at each end
// that it shares. The wedges that this leaves at the borders are filled in afterwards.
#include "volume/sweep.h"

#include "common/parallel.h"

namespace streetform {
namespace {

// In rows of a brick.
constexpr int64_t kLeastPerThread = 2000;   // below this, threads cost more than they save
constexpr int64_t kMostPerRun = 1'000'000;  // bounds the wait for Ctrl-C
constexpr int64_t kCachedPerThread = 32'000;

// The bricks that share an x coordinate.
struct Slab {
  int begin, end;
  int64_t rows;
};

std::vector<Slab> slabs_of(const Grid& grid, const std::vector<int>& bricks,
                           const std::vector<const BrickView*>& views) {
  std::vector<Slab> slabs;
  for (int i = 0; i < int(bricks.size()); ++i) {
    if (i == 0 || grid.coord(bricks[i]).x() != grid.coord(bricks[i - 1]).x())
      slabs.push_back({i, i, 0});
    ++slabs.back().end, slabs.back().rows += rows_for(views[i]->labels).count;
  }
  return slabs;
}

struct Plan {
  std::vector<int> borders{0};  // between runs of about equal work, and at both ends
  int depth;                    // steps taken in one pass

  Plan(const std::vector<Slab>& slabs, int steps) {
    const int count = int(slabs.size());
    int64_t total = 0, done = 0;
    for (const Slab& slab : slabs) total += slab.rows;
    const int64_t threads = std::clamp<int64_t>(total / kLeastPerThread, 1, omp_get_max_threads());
    const int64_t runs = threads * (1 + total / threads / kMostPerRun);
    for (int x = 0; x + 1 < count; done += slabs[x++].rows)
      if (x >= borders.back() + 2 &&
          (done + slabs[x].rows / 2) * runs >= total * int64_t(borders.size()))
        borders.push_back(x);
    borders.push_back(count);
    depth = int(std::min<int64_t>(kCachedPerThread * count / total, steps));
    for (size_t run = 1; run < borders.size(); ++run)
      depth = std::min(depth, (borders[run] - borders[run - 1]) / 2);
    depth = std::max(depth, 1);
  }
};

void prefetch(const BrickView& view) {
  __builtin_prefetch(view.slots);
  const int floats = rows_for(std::min(view.labels, 6)).count * kVoxels;
  for (int at = 0; at < floats; at += 16) __builtin_prefetch(view.rows + at, 1, 2);
}

}  // namespace

std::vector<float> sweep(const Grid& grid, const std::vector<int>& bricks,
                         const std::vector<const BrickView*>& views, const CostTable& table,
                         float scale, int steps) {
  std::vector<float> motion(bricks.size());
  if (bricks.empty()) return motion;
  const Kernels& kernel = kernels();
  const std::vector<Slab> slabs = slabs_of(grid, bricks, views);
  const auto step_slab = [&](int x, bool primal, bool dual) {
    for (int i = slabs[x].end - 1; i >= slabs[x].begin; --i) {
      if (i > 1) __builtin_prefetch(views[i - 2]), prefetch(*views[i - 1]);
      if (primal) motion[i] = kernel.primal(*views[i], scale);
      if (dual) motion[i] += kernel.dual(*views[i], table, scale);
    }
  };
  const Plan plan(slabs, steps);
  const int runs = int(plan.borders.size()) - 1;
  for (int left = steps, depth; left > 0; left -= depth) {
    depth = std::min(left, plan.depth);
    parallel_for(runs, 1, [&](int run) {
      const int low = plan.borders[run], high = plan.borders[run + 1];
      const bool shares_low = run > 0, shares_high = run + 1 < runs;
      for (int front = high - 1; front > low - depth; --front)
        for (int step = 0; step < depth; ++step) {
          const int x = front + step, end = high - step * shares_high;
          if (x >= low + step * shares_low && x < end) step_slab(x, true, x + shares_high < end);
        }
    });
    parallel_for(runs - 1, 1, [&](int run) {
      const int border = plan.borders[run + 1];
      for (int step = 0; step < depth; ++step)
        for (int x = border + step - 1; x >= border - step - 1; --x)
          step_slab(x, x >= border - step, true);
    });
  }
  return motion;
}

}  // namespace streetform
