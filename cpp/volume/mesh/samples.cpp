#include "volume/mesh/samples.h"

#include <numeric>

#include "common/parallel.h"

namespace streetform {
namespace {

constexpr int kPadding = 16;  // that a vector may read beyond the last mean

Sample sample_of(const Coord& voxel, const Measurement& cell) {
  static_assert(Sample::kVotes == Votes::kSlots);
  const Vector3f mean =
      offset_in_brick(index_in_brick(voxel)).cast<float>().matrix() + cell.points.mean();
  const Matrix3f spread = cell.points.covariance();
  Sample sample{
      {mean.x(), mean.y(), mean.z()},
      cell.points.weight,
      {spread(0, 0), spread(1, 1), spread(2, 2), spread(0, 1), spread(1, 2), spread(2, 0)},
      {cell.view.x(), cell.view.y(), cell.view.z()},
      cell.frames,
      {cell.color.x(), cell.color.y(), cell.color.z()},
      cell.colored,
      {},
      {}};
  std::ranges::copy(cell.votes.weights, sample.votes);
  std::ranges::copy(cell.votes.labels, sample.voted);
  return sample;
}

}  // namespace

Samples::Samples(const Grid& grid, const MeasuredRows& rows)
    : grid_(grid), first_(grid.size() + 1), is_near_(grid.size()) {
  Buffer<int> bricks(rows.voxels.size());
  parallel_for(bricks.size(), 4096,
               [&](int i) { bricks[i] = grid.find(brick_of(rows.voxels[i])); });
  std::vector<Voxels> occupied(grid.size());
  for (size_t i = 0; i < bricks.size(); ++i) {
    if (bricks[i] < 0) continue;
    const int voxel = index_in_brick(rows.voxels[i]);
    if (has(occupied[bricks[i]], voxel)) throw std::invalid_argument("a voxel is measured twice");
    occupied[bricks[i]] |= bit(voxel);
  }
  for (int brick = 0; brick < grid.size(); ++brick) {
    first_[brick + 1] = first_[brick] + std::popcount(occupied[brick]);
    if (!occupied[brick]) continue;
    for (const int other : grid.surroundings(brick))
      if (other >= 0) is_near_[other] = true;
  }
  samples_.resize(first_.back()), means_.resize(3 * samples_.size() + kPadding);
  std::fill(means_.end() - kPadding, means_.end(), 0.f);
  parallel_for(bricks.size(), 2048, [&](int i) {
    if (bricks[i] < 0) return;
    const int at = first_[bricks[i]] + rank(occupied[bricks[i]], index_in_brick(rows.voxels[i]));
    samples_[at] = sample_of(rows.voxels[i], rows.values[i]);
    for (int k = 0; k < 3; ++k) means_[k * samples_.size() + at] = samples_[at].mean[k];
  });
}

Samples::Around Samples::around(int brick) const {
  Around found;
  const std::array<int, 27> bricks = grid_.surroundings(brick);
  for (int i = 0; i < 27; ++i) {
    if (bricks[i] < 0 || first_[bricks[i]] == first_[bricks[i] + 1]) continue;
    const Quad shift = float{kSide} * Quad{i / 9 - 1.f, i / 3 % 3 - 1.f, i % 3 - 1.f};
    found.bricks[found.count++] = {shift, first_[bricks[i]],
                                   first_[bricks[i] + 1] - first_[bricks[i]]};
  }
  return found;
}

int Samples::gather(const Around& around, Quad low, Quad high, Nearby* list) const {
  const auto near_box = kernels().near_box;
  const int64_t stride = samples_.size();
  int count = 0;
  for (const auto& [shift, first, size] : std::span(around.bricks, around.count)) {
    const float* xs = &means_[first];
    for_bits(near_box(xs, stride, size, low - shift, high - shift), [&](int i) {
      list[count++] = {{xs[i] + shift[0], xs[stride + i] + shift[1], xs[2 * stride + i] + shift[2]},
                       &samples_[first + i]};
      __builtin_prefetch(&samples_[first + i]);
    });
  }
  return count;
}

}  // namespace streetform
