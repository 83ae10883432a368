// What the kernels that add a frame work on. Lengths are in voxels, from the lowest corner of the
// sensor's brick.
#pragma once

#include <cstdint>

namespace streetform {

// In place of a ray's first label. Such rays show free space and no surface.
constexpr uint8_t kMoving = 254, kSky = 255;

constexpr float kLongestRay = 2000;
constexpr float kSkyVoxels = 256;  // the least length of a sky ray
constexpr float kLeastConfidence = 1e-4f;

// A ray stops counting as free this far before its end. Range noise grows with the range, and as
// the confidence falls.
constexpr float kSparedVoxels = 1.2f, kSparedShare = 0.01f;

// How far a ray is free, in steps of 1 / kReachUnit.
using Reach = uint16_t;
constexpr float kReachUnit = 32;

struct Sensor {
  float position[3];
  float turn[3][3];  // from a point in its frame to voxels along the grid's axes
};

// What a ray ends in. A sky ray ends in the voxel that its direction has at kSkyVoxels.
enum End : int32_t { kNowhere, kSurface, kMover, kDirection };

// Two bits for the End, then ten for each of a brick's coordinates, from -kKeyMiddle.
using BrickKey = uint32_t;
constexpr int kKeyMiddle = 512;

struct alignas(64) RayBatch {
  static constexpr int kSize = 256;
  static constexpr int kInvalid = 0, kOutOfRange = 1;  // the voxels of kNowhere's one brick
  // Given.
  float point[3][kSize], confidence[kSize], role[kSize];
  // Found.
  BrickKey brick[kSize];
  int32_t voxel[kSize];
  Reach reach[kSize];
};

// A pinhole's image of reaches.
struct ReachImage {
  const Reach* pixels;  // and one more that may be read
  int width, height;
  float scale;  // its pixels for each of the camera's
};

// Takes a vector from the sensor to z (u, v, 1), where pixel (i, j) spans [i, i + 1) x [j, j + 1).
struct Projection {
  float rows[3][3];
  float width, height;
};

}  // namespace streetform
