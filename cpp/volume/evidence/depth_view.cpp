#include "volume/evidence/depth_view.h"

#include <Eigen/Geometry>
#include <span>

#include "common/parallel.h"

namespace streetform {
namespace {

constexpr int kBlock = 8;  // bricks along the side of what one thread takes at a time

// A voxel is free if some ray reaches past it near its centre: in a pooled pixel of up to this
// share of its width. So a few missing pixels leave no gaps, and a ray that cuts a corner does not
// count.
constexpr float kPooledShare = 0.5f;

constexpr double kLeastWidth = 8;  // of the view, in voxels
// The share of the pixels that must have a depth, in the patches of 8 x 8 that have any.
constexpr double kLeastFilled = 0.75;
constexpr size_t kPatchLevel = 3;

int halved(int pixels) { return (pixels + 1) / 2; }

// How many reach somewhere, but not to the sky.
int measured(const Reach* pixels, int count) {
  int total = 0;
  for (int begin = 0; begin < count; begin += UINT16_MAX) {
    uint16_t part = 0;
    for (const Reach reach : std::span(pixels + begin, std::min<int>(UINT16_MAX, count - begin)))
      part += Reach(reach - 1) < Reach(kSkyReach - 1);
    total += part;
  }
  return total;
}

void pool_rows(const Reach* upper, const Reach* lower, int width, Reach* __restrict pooled) {
  for (int i = 0; i < width / 2; ++i)
    pooled[i] = std::max(std::max(upper[2 * i], lower[2 * i]),
                         std::max(upper[2 * i + 1], lower[2 * i + 1]));
  if (const int last = width - 1; last % 2 == 0)
    pooled[last / 2] = std::max(upper[last], lower[last]);
}

// The first level with pixels wider than `width` of the camera's.
int level_over(float width) { return std::bit_width(unsigned(std::min(width, 1e9f))); }

}  // namespace

Reach* DepthView::reset(const Pinhole& camera) {
  camera_ = camera;
  levels_.assign(1, {nullptr, camera.width, camera.height, 1});
  for (ReachImage last = levels_[0]; last.width > 1 || last.height > 1; levels_.push_back(last))
    last = {nullptr, halved(last.width), halved(last.height), last.scale / 2};
  size_t size = 0;
  for (const ReachImage& level : levels_) size += size_t(level.width) * level.height;
  pixels_.resize(size + 1);
  const Reach* next = pixels_.data();
  for (ReachImage& level : levels_)
    level.pixels = std::exchange(next, next + level.width * level.height);
  return pixels_.data();
}

bool DepthView::prepare(const FrameCells& cells, float farthest) {
  farthest_ = farthest;
  if (levels_.size() <= kPatchLevel || !is_worthwhile(cells)) return false;
  // A voxel asks only the pixels near its centre, so it would miss the rays of a sparse image, such
  // as projected LiDAR. Large holes do no harm.
  const int64_t pixels = pool();
  const ReachImage& patches = levels_[kPatchLevel];
  const int64_t room = int64_t{measured(patches.pixels, patches.width * patches.height)}
                       << 2 * kPatchLevel;
  return pixels >= kLeastFilled * room;
}

// Whether the pixels span fewer voxels than rays would cross, in a view that is many voxels wide.
bool DepthView::is_worthwhile(const FrameCells& cells) const {
  double volume = 0, steps = 0, rays = 0;
  for (const FrameCells::Brick& brick : cells.bricks()) {
    const double length = brick.end == kDirection ? farthest_ : brick.distance();
    volume += brick.rays * length * length * length / 3;
    steps += std::popcount(brick.voxels) * length, rays += std::popcount(brick.voxels);
  }
  const double fx = camera_.intrinsics(0, 0), fy = camera_.intrinsics(1, 1);
  const double angle = std::min(camera_.width / fx, camera_.height / fy);
  return volume < steps * fx * fy && angle * steps > kLeastWidth * rays;
}

int64_t DepthView::pool() {
  constexpr int kRows = 16;
  std::atomic<int64_t> count = 0;
  for (size_t level = 1; level < levels_.size(); ++level) {
    const ReachImage from = levels_[level - 1], to = levels_[level];
    parallel_for((to.height + kRows - 1) / kRows, 2, [&](int band) {
      int64_t own = 0;
      for (int64_t row = band * kRows; row < std::min(to.height, (band + 1) * kRows); ++row) {
        const int rows = std::min<int>(2, from.height - 2 * row);
        const Reach *upper = from.pixels + 2 * row * from.width,
                    *lower = upper + (rows - 1) * from.width;
        pool_rows(upper, lower, from.width, &pixels_[to.pixels - pixels_.data() + row * to.width]);
        if (level == 1) own += measured(upper, rows * from.width);
      }
      count += own;
    });
  }
  return count;
}

bool DepthView::reaches(const Vector3f& centre, float side) const {
  const auto rows = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>::Map(&projection_.rows[0][0]);
  const float half = (side - 1) / 2;  // to the outermost voxels' centres
  const float nearest = (centre.array().abs() - half).max(0).matrix().norm();
  const Vector3f seen = rows * centre;
  const float depth = half * rows.row(2).cwiseAbs().sum(), closest = seen.z() - depth;
  if (nearest >= farthest_ || seen.z() + depth <= 0) return false;

  const ReachImage* image = &levels_.back();
  const float size[2] = {projection_.width, projection_.height};
  float low[2] = {}, high[2] = {};
  for (int k = 0; k < 2; ++k) {
    if (closest < 1) {  // It may be anywhere in the image, unless it lies beyond one of its sides.
      const Eigen::RowVector3f far_side = size[k] * rows.row(2) - rows.row(k);
      if (seen[k] + half * rows.row(k).cwiseAbs().sum() < 0 ||
          far_side.dot(centre) + half * far_side.cwiseAbs().sum() < 0)
        return false;
      continue;
    }
    const float middle = seen[k] / seen.z();
    const float spread = half * (rows.row(k) - middle * rows.row(2)).cwiseAbs().sum() / closest;
    low[k] = std::max(middle - spread, 0.f), high[k] = std::min(middle + spread, size[k] - 0.5f);
    if (low[k] >= size[k] || high[k] < 0) return false;
  }
  if (closest >= 1) {
    const int level = level_over(std::max({high[0] - low[0], high[1] - low[1], 0.f}));
    image = &levels_[std::min<size_t>(level, levels_.size() - 1)];
  }
  Reach longest = 0;
  for (const float v : {low[1], high[1]})
    for (const float u : {low[0], high[0]})
      longest = std::max(
          longest, image->pixels[int(v * image->scale) * image->width + int(u * image->scale)]);
  return longest > kReachUnit * nearest;
}

// The cube of so many bricks along each side.
void DepthView::visit(const Coord& brick, int bricks, Crossed& crossed) const {
  const Vector3f corner = (kSide * brick).cast<float>().matrix() - position_;
  const Vector3f centre = corner.array() + kSide * bricks / 2;
  if (!reaches(centre, kSide * bricks)) return;
  if (bricks > 2) {
    for (int eighth = 0; eighth < 8; ++eighth)
      visit(brick + bricks / 2 * corner_offset(eighth), bricks / 2, crossed);
    return;
  }
  const float focal = float(std::min(camera_.intrinsics(0, 0), camera_.intrinsics(1, 1)));
  const float width = focal / std::max(Vector3f::Map(projection_.rows[2]).dot(centre), 1.f);
  const size_t level = std::min<size_t>(level_over(kPooledShare * width / 2), levels_.size() - 1);
  const auto seen_through = kernels().seen_through;
  Voxels free[8];
  for (int eighth = 0; eighth < 8; ++eighth) {
    float low[3];
    for (int k = 0; k < 3; ++k) low[k] = corner[k] + (eighth >> (2 - k) & 1) * kSide;
    free[eighth] = seen_through(projection_, levels_[level], low, farthest_);
  }
  for (int eighth = 0; eighth < 8; ++eighth)
    if (free[eighth]) crossed.emplace_back(brick + corner_offset(eighth), free[eighth]);
}

Crossed DepthView::crossed(const Sensor& sensor) {
  using RowMajor = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;
  Matrix3f intrinsics = camera_.intrinsics.cast<float>();
  intrinsics.col(2).head<2>().array() += 0.5f;
  const RowMajor turn = RowMajor::Map(&sensor.turn[0][0]);
  RowMajor::Map(&projection_.rows[0][0]) = intrinsics * (turn / turn.col(2).norm()).inverse();
  projection_.width = camera_.width, projection_.height = camera_.height;
  position_ = Vector3f::Map(sensor.position);

  std::vector<Coord> blocks;
  const auto collect = [&](auto& self, const Coord& brick, int bricks) -> void {
    if (bricks == kBlock) return blocks.push_back(brick);
    if (reaches((kSide * (brick + bricks / 2)).cast<float>().matrix() - position_, kSide * bricks))
      for (int eighth = 0; eighth < 8; ++eighth)
        self(self, brick + bricks / 2 * corner_offset(eighth), bricks / 2);
  };
  collect(collect, Coord::Constant(-kKeyMiddle), 2 * kKeyMiddle);

  struct alignas(64) Own {
    Crossed crossed;
  };
  std::vector<Own> per_thread(omp_get_max_threads());
  parallel_for(blocks.size(), 1, [&](int64_t block) {
    visit(blocks[block], kBlock, per_thread[omp_get_thread_num()].crossed);
  });
  Crossed all;
  for (const auto& [own] : per_thread) all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace streetform
