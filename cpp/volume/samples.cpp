#include "volume/samples.h"

#include <numeric>

#include "common/parallel.h"

namespace streetform {
namespace {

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
  samples_.resize(first_.back()), means_.resize(first_.back());
  parallel_for(bricks.size(), 2048, [&](int i) {
    if (bricks[i] < 0) return;
    const int at = first_[bricks[i]] + rank(occupied[bricks[i]], index_in_brick(rows.voxels[i]));
    samples_[at] = sample_of(rows.voxels[i], rows.values[i]);
    means_[at] << Eigen::Array3f::Map(samples_[at].mean), 0;
  });
}

int Samples::gather(int brick, Quad lowest, Quad highest, Nearby* list) const {
  const Eigen::Array4f low(lowest[0], lowest[1], lowest[2], 0),
      high(highest[0], highest[1], highest[2], 0);
  int count = 0;
  const std::array<int, 27> bricks = grid_.surroundings(brick);
  for (int i = 0; i < 27; ++i) {
    if (bricks[i] < 0) continue;
    const Eigen::Array4f shift =
        kSide * Eigen::Array4i(i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1, 0).cast<float>();
    for (int at = first_[bricks[i]], end = first_[bricks[i] + 1]; at < end; ++at) {
      const Eigen::Array4f mean = means_[at] + shift;
      list[count] = {{mean[0], mean[1], mean[2]}, &samples_[at]};
      count += (mean - mean.max(low).min(high)).square().sum() < kSampleReach * kSampleReach;
    }
  }
  return count;
}

}  // namespace streetform
