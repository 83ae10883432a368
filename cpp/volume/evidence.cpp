#include "volume/evidence.h"

#include <stdexcept>

#include "common/parallel.h"

namespace streetform {
namespace {

float distance_to(const Coord& brick) {
  return kSide * (brick.cast<float>() + 0.5f).matrix().norm();
}

// Whether a camera's pixels span fewer voxels than rays to its cells would cross.
bool is_dense(const Pinhole& camera, const FrameCells& cells, float farthest) {
  double volume = 0, steps = 0;
  for (const auto& [end, coord, voxels, rays] : cells.bricks()) {
    const double length = end == kDirection ? farthest : distance_to(coord);
    volume += rays * length * length * length / 3, steps += std::popcount(voxels) * length;
  }
  return volume < steps * camera.intrinsics(0, 0) * camera.intrinsics(1, 1);
}

// How much of the ray to a cell's mean point is free.
float free_share(const Measurement& cell, float length) {
  const float confidence = cell.points.weight / cell.frames;
  return std::max(1 - std::max(kSparedShare, kSparedVoxels / length) / confidence, 0.f);
}

}  // namespace

Tally Evidence::add(const Rays& rays, const Eigen::Matrix4d& grid_from_sensor) {
  const Eigen::Array3d position = grid_from_sensor.topRightCorner<3, 1>() / voxel_size_;
  if (!(position.abs() < kFarthestSensor).all())
    throw std::invalid_argument("a pose is more than 1e9 voxels from the origin");
  const Coord base = brick_of(position.floor().cast<int>());
  Sensor sensor;
  Vector3f::Map(sensor.position) = (position - kSide * base.cast<double>()).cast<float>();
  Eigen::Matrix<float, 3, 3, Eigen::RowMajor>::Map(&sensor.turn[0][0]) =
      (grid_from_sensor.topLeftCorner<3, 3>() / voxel_size_).cast<float>();

  const Tally tally = frame_.fill(rays, sensor, rays.camera ? view_.reset(*rays.camera) : nullptr);
  float farthest = kSkyVoxels;
  for (const auto& brick : frame_.bricks())
    if (brick.end != kDirection) farthest = std::max(farthest, distance_to(brick.coord));
  const Vector3f start = Vector3f::Map(sensor.position);
  const bool dense = rays.camera && is_dense(*rays.camera, frame_, farthest);
  const Buffer<Vector3f> ends = add_cells(base, start, dense ? 0 : farthest);
  add_free_space(base, dense ? view_.crossed(sensor, farthest) : crossed_by_rays(start, ends));
  return tally;
}

Buffer<Vector3f> Evidence::add_cells(const Coord& base, const Vector3f& start, float sky_length) {
  const auto& bricks = frame_.bricks();
  std::vector<int> places;  // in the measurements, or -1
  std::vector<int64_t> firsts{0};
  for (const auto& [end, coord, voxels, rays] : bricks) {
    places.push_back(end == kSurface ? measurements_.add_brick(base + coord) : -1);
    firsts.push_back(firsts.back() + std::popcount(voxels));
  }
  Buffer<Vector3f> ends(sky_length > 0 ? firsts.back() : 0);
  constexpr int kGrain = 64;
  parallel_for(bricks.size(), kGrain, [&](int own) {
    const int brick = places[own];
    if (const size_t after = own + 1; after % kGrain && after < places.size() && places[after] >= 0)
      measurements_.prefetch(places[after]);  // which this thread takes next
    if (brick >= 0) measurements_.insert(brick, bricks[own].voxels);
    const Vector3f corner = (kSide * bricks[own].coord).cast<float>();
    int64_t next = firsts[own];
    frame_.for_cells(own, [&](int voxel, Measurement& cell) {
      const Vector3f low = corner + offset_in_brick(voxel).cast<float>().matrix();
      if (bricks[own].end == kDirection) {
        if (!ends.empty())
          ends[next++] = start + sky_length / kSkyVoxels * (low.array() + 0.5f).matrix();
        return;
      }
      const Vector3f along = low + cell.points.mean() - start;
      const float length = std::max(along.norm(), 1e-10f), share = 1 / cell.frames;
      if (!ends.empty()) ends[next++] = start + free_share(cell, length) * along;
      if (brick < 0) return;
      cell.frames = share * cell.points.weight, cell.view = -cell.frames / length * along;
      measurements_.at(brick, voxel).add(cell, share);
    });
  });
  return ends;
}

// A frame does not count against the voxels that it hit.
void Evidence::add_free_space(const Coord& base, Crossed crossed) {
  parallel_for(crossed.size(), 1024, [&](int64_t i) {
    auto& [brick, voxels] = crossed[i];
    voxels &= ~frame_.hit(brick), brick += base;
  });
  free_space_.add(crossed);
}

// Rows of one brick mostly follow each other.
void Evidence::add(std::span<const Coord> voxels, const Measurement* measurements) {
  for (size_t begin = 0, end; begin < voxels.size(); begin = end) {
    const Coord coord = brick_of(voxels[begin]);
    Voxels own = 0;
    for (end = begin; end < voxels.size() && (brick_of(voxels[end]) == coord).all(); ++end)
      own |= bit(index_in_brick(voxels[end]));
    const int brick = measurements_.add_brick(coord);
    measurements_.insert(brick, own);
    for (size_t i = begin; i < end; ++i)
      measurements_.at(brick, index_in_brick(voxels[i])).add(measurements[i]);
  }
}

}  // namespace streetform
