#include "volume/data_term.h"

#include "volume/parallel.h"
#include "volume/planes.h"
#include "volume/tune.h"

namespace streetform {

SparseUnary data_term(const Evidence& evidence, const Grid& grid) {
  const float kSink = tune("SINK", 0.4), kHit = tune("HIT", 6), kBehind = tune("BEHIND", 0.2), kFront = tune("FRONT", 0.1),
   kPass = tune("PASS", 1.5), kMostFree = tune("MFREE", 4), kMostSolid = tune("MSOLID", 12), kVote = tune("VOTE", 1), kMostVote = tune("MVOTE", 6), kFlat = tune("PROJ", 1), kBehind0 = tune("BEHIND0", 0.1), kFront0=tune("FRONT0",0.25),
   kR = tune("DR", 3), kD = tune("DISC", 1), kD0 = tune("DISC0", 0.5), kDF = tune("DFRONT", 0.5), kW0 = tune("DW0", 0.3), kVW = tune("VW", 2), kVW0 = tune("VW0", 1), kVR=tune("VR",3), kVD=tune("VD",1);
  const Measurements& measurements = evidence.measurements();
  const PlaneFitter fitter(measurements);

  // Where each measurement puts solid and free space, from its own voxel.
  struct Band {
    Coord front, surface, behind;
    Vector3f point, normal;
    float flatness;
  };
  std::vector<std::vector<Band>> bands(measurements.bricks().size());
  parallel_for(bands.size(), 32, [&](int brick) {
    measurements.for_brick(brick, [&](const Coord& voxel, const Measurement& cell) {
      const Plane plane = fitter.fit(voxel, cell);
      const Vector3f mean = cell.points.mean();
      const float height = kFlat * plane.normal.dot(mean - plane.point);
      const Vector3f under = mean - plane.flatness * (height + kSink) * plane.normal;
      const Vector3f inward = -(plane.flatness * plane.normal + (1 - plane.flatness) * cell.view.normalized());
      const Vector3f step = inward / std::max(inward.cwiseAbs().maxCoeff(), 1e-6f);
      bands[brick].push_back({voxel + voxel_at(under - step), voxel + voxel_at(under), voxel + voxel_at(under + step), mean, -inward.normalized(), plane.flatness});
    });
  });
  Row X[3];
  for (int v = 0; v < kVoxels; ++v) for (int k = 0; k < 3; ++k) X[k][v] = offset_in_brick(v)[k] + 0.5f;

  SparseUnary unary(grid.size());
  parallel_for(grid.size(), 64, [&](int brick) {
    const Coord corner = kSide * grid.coord(brick);
    BrickCosts costs, wide_votes;
    Row solid = Row::Zero(), wide = Row::Zero(), weight = Row::Zero(), vweight = Row::Zero();
    for (int n = 0; n < 27; ++n) {
      const int other = measurements.bricks().find(grid.coord(brick) + around(n));
      if (other < 0) continue;
      const Band* band = bands[other].data() - 1;
      measurements.for_brick(other, [&](const Coord& own, const Measurement& cell) {
        ++band;
        const Vector3f at = (own - corner).cast<float>().matrix() + band->point;
        if (((at.array() - 2).abs() - 1.5f).max(0).square().sum() > std::max(kR,kVR) * std::max(kR,kVR)) return;
        const auto put = [&](const Coord& voxel, float weight, float vote) {
          if ((brick_of(voxel) != grid.coord(brick)).any()) return;
          const int index = index_in_brick(voxel - corner);
          solid[index] += weight * cell.frames;
          if (vote > 0) cell.votes.for_each([&](int label, float votes) { costs.list(label)[index] -= vote * votes; });
        };
        put(band->front, -kHit * (kFront0 + kFront * band->flatness), 0);
        put(band->surface, kHit, kVote);
        put(band->behind, kHit * (kBehind0 + kBehind * band->flatness), 0);
        const Row dx = X[0] - at[0], dy = X[1] - at[1], dz = X[2] - at[2];
        const Row r2 = dx * dx + dy * dy + dz * dz, d = band->normal[0] * dx + band->normal[1] * dy + band->normal[2] * dz;
        const Row w = (1 - r2 * (1 / (kR * kR))).max(0).square() * cell.frames;
        weight += w;
        wide += w * (-2 * d).max(-kDF).min(1) * (kD0 + (kD - kD0) * band->flatness);
        const Row u = (1 - (r2 + kVD * d * d) * (1 / (kVR * kVR))).max(0).square();
        cell.votes.for_each([&](int label, float votes) { wide_votes.list(label) += votes * u; vweight += votes * u; });
      });
    }
    solid += wide / (weight + kW0);
    for_bits(wide_votes.listed, [&](int label) { costs.list(label) -= kVW * wide_votes.rows[label] / (vweight + kVW0); });
    if (const FreeSpace::Counts* passes = evidence.free_space().find(grid.coord(brick)))
      solid -= kPass * Eigen::Map<const Eigen::Array<uint8_t, kVoxels, 1>>(passes->data()).cast<float>();
    const Row best = -costs.cheapest(~Labels{0}), scale = kMostVote / best.max(kMostVote);
    for_bits(costs.listed, [&](int label) { costs.rows[label] *= scale; });
    costs.list(0) = solid.max(-kMostFree).min(kMostSolid) - best * scale;
    unary.write(brick, costs);
  });
  return unary;
}

}  // namespace streetform
