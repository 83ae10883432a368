// A brick's primal step reads the old p of the bricks before it, and its dual step the new x of
// those after it. Going backwards, both are at hand, so a brick takes both at once. The next step
// can follow one brick behind in x and in y, while those bricks are still in the cache.
//
// So a front, with a few columns for each step, moves down x along a strip of y. The next strip can
// follow on another thread as soon as that front has passed.
#include "volume/solver/sweep.h"

#include <climits>
#include <span>
#include <thread>

#include "common/parallel.h"

namespace streetform {
namespace {

constexpr int kDepth = 10;               // steps in one pass
constexpr int kLeastWidth = 4;           // columns of a strip
constexpr int64_t kFront = 9000;         // rows of a brick, which should stay in the cache
constexpr int64_t kLeastToShare = 3000;  // rows; below this, threads cost more than they save

// The bricks by slab, which is those that share an x, and then by y.
class Slabs {
 public:
  Slabs(const Grid& grid, const std::vector<Awake>& bricks) : ys_(bricks.size()) {
    int64_t column = 0;
    for (int i = 0; i < int(bricks.size()); ++i) {
      const Coord& coord = grid.coord(bricks[i].brick);
      const bool starts_slab = i == 0 || coord.x() != grid.coord(bricks[i - 1].brick).x();
      if (starts_slab) starts_.push_back(i);
      if (starts_slab || coord.y() != ys_[i - 1]) column = 0;
      const int own = rows_for(bricks[i].labels).count;
      ys_[i] = coord.y(), rows_ += own, squares_ += own * (2 * column + own), column += own;
    }
    starts_.push_back(int(bricks.size()));
  }

  int size() const { return int(starts_.size()) - 1; }
  std::ranges::minmax_result<int> y_range() const { return std::ranges::minmax(ys_); }
  int64_t rows() const { return rows_; }
  // Of the column that a typical row is in.
  int64_t column_rows() const { return squares_ / rows_; }

  // Appends a slab's bricks from below `high` down to `low`.
  void list(int slab, int low, int high, std::vector<int>& order) const {
    const auto first = ys_.begin() + starts_[slab], last = ys_.begin() + starts_[slab + 1];
    if (*first >= high || last[-1] < low) return;
    for (auto at = std::lower_bound(first, last, high); at != first && *--at >= low;)
      order.push_back(int(at - ys_.begin()));
  }

 private:
  std::vector<int> starts_, ys_;
  int64_t rows_ = 0, squares_ = 0;
};

// The lowest front that a strip has done.
class alignas(64) Progress {
 public:
  void reach(int front) { front_.store(front, std::memory_order_release); }
  void await(int front) const {
    while (front_.load(std::memory_order_acquire) > front) std::this_thread::yield();
  }

 private:
  std::atomic<int> front_ = INT_MAX;
};

void prefetch(const BrickView& view) {
  const int labels = std::min(view.labels, 6);
  for (int at = 0; at < rows_for(labels).count * kVoxels; at += 16)
    __builtin_prefetch(view.rows + at, 1, 2);
  for (int i = 0; i < labels; ++i)  // what the strip before has left
    for (int at = kVoxels; at < 2 * kVoxels; at += 16)
      __builtin_prefetch(view.slots[i].next_x[1] + at, 0, 2);
}

}  // namespace

std::vector<float> sweep(const Grid& grid, const std::vector<Awake>& bricks, const CostTable& table,
                         float scale, int steps) {
  std::vector<float> motion(bricks.size());
  if (bricks.empty()) return motion;
  const auto step_each = [&, step = kernels().step](std::span<const int> order) {
    for (size_t i = 0; i < order.size(); ++i) {
      if (i + 2 < order.size())
        for (int at = 0; at < 6 * 64; at += 64)
          __builtin_prefetch(reinterpret_cast<const char*>(bricks[order[i + 2]].view) + at);
      if (i + 1 < order.size()) prefetch(*bricks[order[i + 1]].view);
      motion[order[i]] = step(*bricks[order[i]].view, table, scale);
    }
  };
  const Slabs slabs(grid, bricks);
  const auto [low, high] = slabs.y_range();
  const int fitting = int(kFront / kDepth / slabs.column_rows());
  const int width =
      std::max(kLeastWidth, std::min(fitting, (high - low) / omp_get_max_threads() / 2));
  for (int left = steps, depth; left > 0; left -= depth) {
    depth = std::min(left, kDepth);
    const int strips = (high - low + depth + width - 1) / width;
    std::vector<Progress> progress(strips);
    parallel_for(strips, slabs.rows() < kLeastToShare ? strips : 1, [&](int strip) {
      const int top = high + 1 - strip * width;
      try {
        std::vector<int> order;
        for (int front = slabs.size() - 1; front > -depth; --front, order.clear()) {
          for (int step = std::max(-front, 0); step < std::min(depth, slabs.size() - front); ++step)
            slabs.list(front + step, top + step - width, top + step, order);
          if (strip > 0) progress[strip - 1].await(front);
          step_each(order);
          progress[strip].reach(front);
          if (!order.empty()) Monitor::poll();
        }
      } catch (...) {
        progress[strip].reach(INT_MIN);  // No thread may be left waiting.
        throw;
      }
    });
  }
  return motion;
}

}  // namespace streetform
