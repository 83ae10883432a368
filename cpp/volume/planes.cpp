#include "volume/planes.h"

#include <Eigen/Eigenvalues>

#include "volume/parallel.h"
#include "volume/tune.h"

namespace streetform {
namespace {

float kLeastWidth, kRoughest;

}  // namespace

PlaneFitter::PlaneFitter(const Measurements& measurements) {
  kLeastWidth = tune("WIDTH", 0.1), kRoughest = tune("ROUGH", 0.3);
  parallel_for(kScales, 1, [&](int scale) {
    measurements.for_each([&](const Coord& voxel, const Measurement& cell) {
      const Coord cube = shifted(voxel, scale), offset = voxel - cube * (1 << scale);
      scales_[scale].at(cube).add(cell.points, offset.cast<float>(), 1);
    });
  });
}

Plane PlaneFitter::fit(const Coord& voxel, const Measurement& measurement) const {
  const Vector3f view = measurement.view.normalized();
  for (int scale = 0; scale < kScales; ++scale) {
    const int side = 1 << scale;
    const Coord centre = shifted(voxel, scale);
    Moments around;
    scales_[scale].for_box(centre - 1, centre + 1, [&](const Coord& cube, const Moments& points) {
      around.add(points, (cube * side - voxel).cast<float>(), 1);
    });
    Eigen::SelfAdjointEigenSolver<Matrix3f> axes;
    const Vector3f variances = axes.computeDirect(around.covariance()).eigenvalues();
    if (variances[1] < kLeastWidth * side * side) continue;
    const Vector3f normal = axes.eigenvectors().col(0);
    const float flatness = std::clamp(1 - variances[0] / variances[1] / kRoughest, 0.f, 1.f);
    return {scale == 0 ? around.mean() : measurement.points.mean(),
            normal.dot(view) < 0 ? Vector3f(-normal) : normal, flatness};
  }
  return {measurement.points.mean(), view, 0};
}

}  // namespace streetform
