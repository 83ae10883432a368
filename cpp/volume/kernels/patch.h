// What one measured voxel says of the voxels of a brick near it. Lengths are in voxels.
#pragma once

namespace streetform {

// The band around a measurement is solid behind its tangent plane and free in front.
constexpr float kBandRadius = 3, kBandFront = 0.4f;
// Its votes count over a disc in that plane.
constexpr float kDiscRadius = 3.6f;

struct Spread {
  float point[3];  // from the brick's lowest corner
  float normal[3], frames;
  int voted;
  float votes[4];
  // The rows that are added to.
  float *band, *band_weight, *disc_votes[4];
};

}  // namespace streetform
