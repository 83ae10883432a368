#include "volume/evidence.h"

#include <stdexcept>

#include "common/parallel.h"

namespace streetform {
namespace {

// A ray stops counting as free this far before its end. Range noise grows with the range, and as
// the confidence falls.
constexpr float kSparedVoxels = 1.2f, kSparedShare = 0.01f;
constexpr float kLeastConfidence = 1e-4f;
constexpr float kSkyVoxels = 256;  // the least length of a sky ray

// One frame's points, by voxel. Voxels are counted from the sensor's. A cell's `frames` counts its
// points.
struct FrameCells {
  CoordIndex voxels;
  std::vector<Measurement> cells;

  // Neighbouring points mostly share a voxel.
  Measurement& at(const Coord& voxel) {
    if (last < 0 || (voxels[last] != voxel).any()) {
      last = voxels.add(voxel);
      if (last == int(cells.size())) cells.emplace_back();
    }
    return cells[last];
  }

 private:
  int last = -1;
};

void add_point(Measurement& cell, const Vector3f& offset, const Rays& rays, int64_t ray,
               float confidence) {
  cell.frames += 1;
  cell.points.add(offset, confidence);
  for (int64_t i = ray * rays.choices; i < (ray + 1) * rays.choices; ++i)
    if (rays.labels[i] != 0 && rays.labels[i] < kMaxLabels)
      cell.votes.add(rays.labels[i], rays.support ? confidence * rays.support[i] : confidence);
  if (rays.colors) {
    cell.color += Eigen::Map<const Eigen::Vector3<uint8_t>>(rays.colors + 3 * ray).cast<float>();
    cell.colored += 1;
  }
}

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
  FrameCells surface, moving;
  CoordIndex sky;
  float farthest = 0;
  for (int64_t ray = 0; ray < rays.count; ++ray) {
    if (ray % 65536 == 0) Monitor::poll();
    const Eigen::Map<const Vector3f> point(rays.points + 3 * ray);
    const Vector3f along = turn * point;
    const float length2 = along.squaredNorm();
    const uint8_t role = rays.labels[ray * rays.choices];
    const float confidence = rays.confidence && role != kSky ? rays.confidence[ray] : 1;
    if (!(length2 > 0 && length2 < INFINITY && confidence >= kLeastConfidence)) {
      ++tally.invalid;
    } else if (role == kSky) {
      ++tally.sky, sky.add(voxel_at(kSkyVoxels * along.normalized()));
    } else if (length2 > kLongestRay * kLongestRay) {
      ++tally.out_of_range;
    } else {
      const Vector3f end = sensor + along;
      const Coord voxel = voxel_at(end);
      const Vector3f offset = end - voxel.cast<float>().matrix();
      farthest = std::max(farthest, length2);
      ++(role == kMoving ? tally.moving : tally.used);
      add_point((role == kMoving ? moving : surface).at(voxel), offset, rays, ray, confidence);
    }
  }

  // One ray to each voxel's mean point stands for all that end there.
  std::vector<Vector3f> ends;
  std::vector<Coord> hit;
  for (const FrameCells* frame : {&surface, &moving})
    for (int i = 0; i < frame->voxels.size(); ++i) {
      const Measurement& cell = frame->cells[i];
      const Vector3f along = frame->voxels[i].cast<float>().matrix() + cell.points.mean() - sensor;
      const float free = 1 - std::max(kSparedShare, kSparedVoxels / along.norm()) * cell.frames /
                                 cell.points.weight;
      if (free > 0) ends.push_back(sensor + free * along);
      if (frame == &moving) continue;
      hit.push_back(base + frame->voxels[i]);
      add_frame(measurements_.at(hit.back()), cell, -along);
    }
  const float sky_stretch = std::max(1.f, std::sqrt(farthest) / kSkyVoxels);
  for (const Coord& direction : sky.coords())
    ends.push_back(sensor + sky_stretch * (direction.cast<float>() + 0.5f).matrix());
  free_space_.add(base, sensor, ends, hit);
  return tally;
}

}  // namespace streetform
