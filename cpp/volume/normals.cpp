#include "volume/normals.h"

#include <Eigen/Eigenvalues>

#include "common/parallel.h"

namespace streetform {
namespace {

constexpr float kLeastWidth = 0.1f;  // the variance across a plane's narrow side, in cubes squared
constexpr float kRoughest = 0.3f;    // the variance off a plane, over that across it

}  // namespace

Normals::Normals(const Measurements& measurements) {
  parallel_for(kScales, 1, [&](int scale) {
    VoxelMap<Moments>& cubes = scales_[scale];
    for (int own = 0; own < measurements.bricks().size(); ++own) {
      const int brick = cubes.add_brick(shifted(measurements.bricks()[own], scale));
      Voxels wanted = 0;
      measurements.for_brick(own, [&](const Coord& voxel, const Measurement&) {
        wanted |= bit(index_in_brick(shifted(voxel, scale)));
      });
      cubes.insert(brick, wanted);
      measurements.for_brick(own, [&](const Coord& voxel, const Measurement& cell) {
        const Coord cube = shifted(voxel, scale), offset = voxel - cube * (1 << scale);
        cubes.at(brick, index_in_brick(cube)).add(cell.points.moved(offset.cast<float>()));
      });
    }
  });
}

// A sparse LiDAR leaves lines of points, so the neighbourhood grows until it spans a plane.
Vector3f Normals::at(const Coord& voxel, const Measurement& measurement) const {
  // Opposite views can cancel.
  const Vector3f view = (measurement.view + Vector3f(0, 0, 1e-4f)).normalized();
  for (int scale = 0; scale < kScales; ++scale) {
    const int side = 1 << scale;
    const Coord centre = shifted(voxel, scale);
    Moments around;
    scales_[scale].for_box(centre - 1, centre + 1, [&](const Coord& cube, const Moments& points) {
      around.add(points.moved((cube * side - voxel).cast<float>()));
    });
    Eigen::SelfAdjointEigenSolver<Matrix3f> axes;
    const Vector3f variances = axes.computeDirect(around.covariance()).eigenvalues();
    if (variances[1] < kLeastWidth * side * side) continue;
    const Vector3f normal = axes.eigenvectors().col(0);
    const float flatness = std::clamp(1 - variances[0] / variances[1] / kRoughest, 0.f, 1.f);
    return (std::copysign(flatness, normal.dot(view)) * normal + (1 - flatness) * view)
        .normalized();
  }
  return view;
}

}  // namespace streetform
