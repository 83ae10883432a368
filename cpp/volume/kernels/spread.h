// Spreads a measurement's band and disc over a brick.
#pragma once

#include "volume/kernels/lanes.h"

namespace streetform {
namespace {

SF_INLINE Vec tent(Vec distance2, float radius) {
  const Vec rest = positive(1 - distance2 * (1 / (radius * radius)));
  return rest * rest;
}

void spread(const Spread& patch) {
  constexpr int kParts = kVoxels / kLanes;
  Vec discs[kParts];
#pragma GCC unroll 4
  for (int at = 0; at < kVoxels; at += kLanes) {
    Vec away[3];
    for (int k = 0; k < 3; ++k) away[k] = voxel_centres(k, at) - patch.point[k];
    const Vec distance2 = dot(away, away), height = dot(patch.normal, away);
    const Vec weight = patch.frames * tent(distance2, kBandRadius);
    const Vec solid = min(max(-2 * height, splat(-kBandFront)), splat(1));
    store(patch.band + at, load(patch.band + at) + weight * solid);
    store(patch.band_weight + at, load(patch.band_weight + at) + weight);
    discs[at / kLanes] = tent(distance2 + height * height, kDiscRadius);
  }
  for (int i = 0; i < patch.voted; ++i) {
    float* row = patch.disc_votes[i];
    const float votes = patch.votes[i];
    for (int at = 0; at < kVoxels; at += kLanes)
      store(row + at, load(row + at) + votes * discs[at / kLanes]);
  }
}

}  // namespace
}  // namespace streetform
