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

// Bands, see kernels/patch.h, are averaged and not added, so that they bridge the gaps between
// sparse beams and do not outweigh dense hits. Where the weights add up to kBandHalf, the band has
// half its strength.
constexpr float kBand = 4.0f, kBandHalf = 0.3f;

// A vote counts in its own voxel, and in an average over a disc around it.
constexpr float kVote = 0.6f;
constexpr float kDisc = 1.6f, kDiscHalf = 1, kMostVotes = 6;
static_assert(kBandRadius <= kDiscRadius && kDiscRadius <= kSide);

// For solid on the region's floor. Without it, unseen ground would sooner end at the nearest wall.
constexpr float kFloor = 0.5f;

constexpr float kSettled = 8;  // for a voxel to keep a label that is settled

// A measured voxel. Places are from its brick's lowest corner.
struct Patch {
  Vector3f point, normal;
  Coord voxel, front;
  float frames;
  int voted = 0;
  uint8_t labels[Votes::kSlots];
  float votes[Votes::kSlots];
};

// The patches of one brick.
struct Patches {
  std::vector<Patch> all;
  // By the number of a brick's `around`: those that reach it.
  uint64_t reaching[27] = {};

  void add(const Coord& voxel, const Measurement& cell, const Vector3f& normal) {
    // Rounding must not take the mean out of its voxel.
    const Eigen::Array3f point =
        voxel.cast<float>() + cell.points.mean().array().max(1e-3f).min(1 - 1e-3f);
    const Coord front = (point + normal.array() / normal.cwiseAbs().maxCoeff()).floor().cast<int>();
    Patch& patch = all.emplace_back(Patch{point, normal, voxel, front, cell.frames, 0, {}, {}});
    cell.votes.for_each([&](int label, float count) {
      patch.labels[patch.voted] = uint8_t(label), patch.votes[patch.voted++] = count;
    });
    const Eigen::Array3f gaps[3] = {(point + 0.5f).square(), Eigen::Array3f::Zero(),
                                    (kSide + 0.5f - point).square()};
    for (int i = 0; i < 27; ++i) {
      const bool reaches =
          gaps[i / 9].x() + gaps[i / 3 % 3].y() + gaps[i % 3].z() < kDiscRadius * kDiscRadius;
      reaching[i] |= uint64_t{reaches} << (all.size() - 1);
    }
  }
};

// What the patches in and around a brick say of its voxels.
class BrickTerm {
 public:
  // `shift` is where the patch's brick lies, in voxels.
  void add(const Patch& patch, const Coord& shift) {
    if (shift.isZero()) {
      const int voxel = index_in_brick(patch.voxel);
      solid_[voxel] += kHit * patch.frames;
      for (int i = 0; i < patch.voted; ++i)
        costs_.list(patch.labels[i])[voxel] -= kVote * patch.votes[i];
    }
    if (const Coord front = patch.front + shift;
        ((front.x() | front.y() | front.z()) & -kSide) == 0)
      solid_[index_in_brick(front)] -= kFront * patch.frames;

    Spread spread;
    for (int k = 0; k < 3; ++k)
      spread.point[k] = patch.point[k] + shift[k], spread.normal[k] = patch.normal[k];
    spread.frames = patch.frames, spread.voted = patch.voted;
    spread.band = band_.data(), spread.band_weight = band_weight_.data();
    for (int i = 0; i < patch.voted; ++i)
      spread.votes[i] = patch.votes[i],
      spread.disc_votes[i] = disc_votes_.list(patch.labels[i]).data();
    spread_(spread);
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
  void (*spread_)(const Spread&) = kernels().spread;
  alignas(64) Row solid_ = Row::Zero(), band_ = Row::Zero(), band_weight_ = Row::Zero();
  BrickCosts costs_, disc_votes_;
};

}  // namespace

SparseUnary data_term(const Evidence& evidence, const Region& region, const Grid& grid,
                      const Settled& settled) {
  const Measurements& measurements = evidence.measurements();
  const Normals normals(measurements);
  std::vector<Patches> patches(measurements.bricks().size());
  std::vector<std::atomic<uint32_t>> reached(grid.size());  // from which `around`
  parallel_for(patches.size(), 32, [&](int brick) {
    patches[brick].all.reserve(std::popcount(measurements.occupied(brick)));
    measurements.for_brick(brick, [&](const Coord& voxel, const Measurement& cell) {
      patches[brick].add(offset_in_brick(index_in_brick(voxel)), cell, normals.at(voxel, cell));
    });
    for (int i = 0; i < 27; ++i)
      if (const int other =
              patches[brick].reaching[i] ? grid.find(measurements.bricks()[brick] + around(i)) : -1;
          other >= 0)
        reached[other].fetch_or(1 << (26 - i), std::memory_order_relaxed);
  });

  SparseUnary unary(grid.size());
  parallel_for(grid.size(), 64, [&](int brick) {
    if (const int64_t known = settled.bricks.find(grid.coord(brick)); known >= 0) {
      BrickCosts costs;
      for (int voxel = 0; voxel < kVoxels; ++voxel)
        costs.list(settled.labels[known * kVoxels + voxel])[voxel] = -kSettled;
      return unary.write(brick, costs);
    }
    const auto* passes = evidence.free_space().find(grid.coord(brick));
    const bool is_floor = region.is_floor(grid.coord(brick));
    if (!reached[brick] && !passes && !is_floor) return;
    BrickTerm term;
    for_bits(reached[brick], [&](int i) {
      const Patches& near = patches[measurements.bricks().find(grid.coord(brick) + around(i))];
      for_bits(near.reaching[26 - i],
               [&](int patch) { term.add(near.all[patch], kSide * around(i)); });
    });
    if (passes) term.add(*passes);
    if (is_floor) term.add_floor();
    unary.write(brick, term.finish());
  });
  return unary;
}

}  // namespace streetform
