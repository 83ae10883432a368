#include "volume/evidence.h"

#include <stdexcept>

#include "common/parallel.h"

namespace streetform {
namespace {

// A ray stops counting as free this far before its end. Range noise grows with the range, and as
// the confidence falls.
constexpr float kSparedVoxels = 1.2f, kSparedShare = 0.01f;

void add_frame(Measurement& total, Measurement frame, const Vector3f& to_sensor) {
  const float count = frame.frames;
  frame.frames = frame.points.weight / count;
  frame.view = frame.frames * to_sensor.normalized();
  total.add(frame, 1 / count);
}

}  // namespace

Tally Evidence::add(const Rays& rays, const Eigen::Matrix4d& grid_from_sensor) {
  const Eigen::Array3d position = grid_from_sensor.topRightCorner<3, 1>() / voxel_size_;
  if (!(position.abs() < kFarthestSensor).all())
    throw std::invalid_argument("a pose is more than 1e9 voxels from the origin");
  const Coord base = position.floor().cast<int>();
  const Vector3f sensor = (position - position.floor()).cast<float>();
  const Matrix3f turn = (grid_from_sensor.topLeftCorner<3, 3>() / voxel_size_).cast<float>();

  Tally tally;
  const std::vector<FrameCell> cells = cells_of(rays, sensor, turn, tally);

  // One ray to each voxel's mean point stands for all that end there.
  std::vector<int> bricks(cells.size());
  std::vector<Coord> hit;
  float farthest = kSkyVoxels;
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto& [kind, voxel, sums] = cells[i];
    if (kind != FrameCell::kDirection)
      farthest = std::max(farthest, voxel.cast<float>().matrix().norm());
    if (kind == FrameCell::kSurface)
      bricks[i] = measurements_.insert(hit.emplace_back(base + voxel));
  }
  std::vector<Vector3f> ends(cells.size());
  parallel_for(cells.size(), 2048, [&](int64_t i) {
    const auto& [kind, voxel, sums] = cells[i];
    if (kind == FrameCell::kDirection) {
      ends[i] = sensor + farthest / kSkyVoxels * (voxel.cast<float>() + 0.5f).matrix();
      return;
    }
    const Vector3f along = voxel.cast<float>().matrix() + sums.points.mean() - sensor;
    const float confidence = sums.points.weight / sums.frames;
    const float spared = std::max(kSparedShare, kSparedVoxels / along.norm()) / confidence;
    ends[i] = sensor + std::max(1 - spared, 0.f) * along;
    if (kind == FrameCell::kSurface)
      add_frame(measurements_.at(bricks[i], base + voxel), sums, -along);
  });
  free_space_.add(base, sensor, ends, hit);
  return tally;
}

}  // namespace streetform
