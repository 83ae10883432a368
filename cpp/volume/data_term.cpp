// All costs are in the unit of the surface prior, per voxel; lengths are in voxels.
#include "volume/data_term.h"

#include "common/parallel.h"
#include "volume/normals.h"

namespace streetform {
namespace {

// What one frame says for solid in a voxel that it hit, and for free in the voxel in front of
// that and in one that it saw through. The sum is limited, so that the prior always has a say.
constexpr float kHit = 4.0f;
constexpr float kFront = 1.6f;
constexpr float kPass = 2.5f;
constexpr float kMostSolid = 12, kMostFree = 4;

// The band around a measurement is solid behind its tangent plane and free in front. Bands are
// averaged, not added, so that they bridge the gaps between sparse beams and do not outweigh dense
// hits. Where the weights add up to kBandHalf, the band has half its strength.
constexpr float kBand = 4.0f;
constexpr float kBandFront = 0.4f;
constexpr float kBandRadius = 3, kBandHalf = 0.3f;

// A vote counts in its own voxel, and in an average over a disc around it.
constexpr float kVote = 0.6f;
constexpr float kDisc = 1.6f;
constexpr float kDiscRadius = 3.6f, kDiscHalf = 1, kMostVotes = 6;
static_assert(kBandRadius <= kDiscRadius && kDiscRadius <= kSide);

// For solid on the region's floor. Without it, unseen ground would sooner end at the nearest wall.
constexpr float kFloor = 0.5f;

constexpr float kSettled = 8;  // for a voxel to keep a label that is settled

struct Patch {
  Vector3f point;  // from the lowest corner of its brick
  Vector3f normal;
  const Measurement* measurement;
};

Row tent(const Row& distance2, float radius) {
  return (1 - distance2 * (1 / (radius * radius))).max(0).square();
}

// What the patches in and around a brick say of its voxels.
class BrickTerm {
 public:
  // `point` is the patch's, from this brick's lowest corner.
  void add(const Vector3f& point, const Patch& patch) {
    const Eigen::Array3f gap = ((point.array() - kSide / 2.f).abs() - (kSide - 1) / 2.f).max(0);
    if (gap.square().sum() >= kDiscRadius * kDiscRadius) return;
    const Measurement& cell = *patch.measurement;
    const Vector3f& normal = patch.normal;
    if (const int voxel = index_at(point); voxel >= 0) {
      solid_[voxel] += kHit * cell.frames;
      cell.votes.for_each(
          [&](int label, float count) { costs_.list(label)[voxel] -= kVote * count; });
    }
    if (const int voxel = index_at(point + normal / normal.cwiseAbs().maxCoeff()); voxel >= 0)
      solid_[voxel] -= kFront * cell.frames;

    const auto x = kCentres[0] - point.x(), y = kCentres[1] - point.y(),
               z = kCentres[2] - point.z();
    const Row distance2 = x.square() + y.square() + z.square();
    const Row height = normal.x() * x + normal.y() * y + normal.z() * z;
    const Row weight = cell.frames * tent(distance2, kBandRadius);
    band_ += weight * (-2 * height).max(-kBandFront).min(1);
    band_weight_ += weight;
    const Row disc = tent(distance2 + height.square(), kDiscRadius);
    cell.votes.for_each([&](int label, float count) { disc_votes_.list(label) += count * disc; });
  }

  void add(const FreeSpace::Counts& passes) {
    solid_ -=
        kPass * Eigen::Map<const Eigen::Array<uint16_t, kVoxels, 1>>(passes.data()).cast<float>();
  }

  void add_floor() {
    for_bits(layer(2, 0), [&](int voxel) { solid_[voxel] += kFloor; });
  }

  // A solid label costs what it lacks of the best one's votes, so votes never move the surface.
  const BrickCosts& finish() {
    Row total = Row::Constant(kDiscHalf);
    for_bits(disc_votes_.listed, [&](int label) { total += disc_votes_.rows[label]; });
    for_bits(disc_votes_.listed,
             [&](int label) { costs_.list(label) -= kDisc * disc_votes_.rows[label] / total; });
    const Row most = -costs_.cheapest(~Labels{0}), scale = kMostVotes / most.max(kMostVotes);
    for_bits(costs_.listed, [&](int label) { costs_.rows[label] *= scale; });
    const Row solid = solid_ + kBand * band_ / (band_weight_ + kBandHalf);
    costs_.list(0) = solid.max(-kMostFree).min(kMostSolid) - most * scale;
    return costs_;
  }

 private:
  static int index_at(const Vector3f& point) {
    const bool inside = (point.array() >= 0 && point.array() < kSide).all();
    return inside ? index_in_brick(point.array().cast<int>()) : -1;
  }

  static inline const std::array<Row, 3> kCentres = [] {
    std::array<Row, 3> centres;
    for (int axis = 0; axis < 3; ++axis)
      for (int voxel = 0; voxel < kVoxels; ++voxel)
        centres[axis][voxel] = offset_in_brick(voxel)[axis] + 0.5f;
    return centres;
  }();

  Row solid_ = Row::Zero(), band_ = Row::Zero(), band_weight_ = Row::Zero();
  BrickCosts costs_, disc_votes_;
};

}  // namespace

SparseUnary data_term(const Evidence& evidence, const Region& region, const Grid& grid,
                      const Settled& settled) {
  const Measurements& measurements = evidence.measurements();
  const Normals normals(measurements);
  std::vector<std::vector<Patch>> patches(measurements.bricks().size());
  parallel_for(patches.size(), 32, [&](int brick) {
    patches[brick].reserve(std::popcount(measurements.occupied(brick)));
    measurements.for_brick(brick, [&](const Coord& voxel, const Measurement& cell) {
      // Rounding must not take the mean out of its voxel.
      const Eigen::Array3f mean = cell.points.mean().array().max(1e-3f).min(1 - 1e-3f);
      const Vector3f point = offset_in_brick(index_in_brick(voxel)).cast<float>() + mean;
      patches[brick].push_back({point, normals.at(voxel, cell), &cell});
    });
  });

  SparseUnary unary(grid.size());
  parallel_for(grid.size(), 64, [&](int brick) {
    if (const int64_t known = settled.bricks.find(grid.coord(brick)); known >= 0) {
      BrickCosts costs;
      for (int voxel = 0; voxel < kVoxels; ++voxel)
        costs.list(settled.labels[known * kVoxels + voxel])[voxel] = -kSettled;
      return unary.write(brick, costs);
    }
    BrickTerm term;
    for (int i = 0; i < 27; ++i)
      if (const int other = measurements.bricks().find(grid.coord(brick) + around(i)); other >= 0)
        for (const Patch& patch : patches[other])
          term.add(patch.point + (kSide * around(i)).cast<float>().matrix(), patch);
    if (const auto* passes = evidence.free_space().find(grid.coord(brick))) term.add(*passes);
    if (region.is_floor(grid.coord(brick))) term.add_floor();
    unary.write(brick, term.finish());
  });
  return unary;
}

}  // namespace streetform
