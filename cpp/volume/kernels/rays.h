// Where rays end, and which voxels a depth image sees through.
#pragma once

#include "volume/kernels/lanes.h"

namespace streetform {
namespace {

void place(RayBatch& batch, const Sensor& given, Quad* quads) {
  const Sensor sensor = given;
  float offsets[3][RayBatch::kSize];
  int32_t reaches[RayBatch::kSize];
  for (int at = 0; at < RayBatch::kSize; at += kLanes) {
    Vec point[3], along[3];
    for (int k = 0; k < 3; ++k) point[k] = load(batch.point[k] + at);
    for (int k = 0; k < 3; ++k) along[k] = dot(sensor.turn[k], point);
    const Vec role = load(batch.role + at), length = sqrt(dot(along, along));
    const Vec confidence = role == kSky ? splat(1) : load(batch.confidence + at);
    // Each of these is positive where it holds, and never NaN.
    const Vec valid = confidence >= kLeastConfidence ? (length < __builtin_inff() ? length : 0) : 0;
    const Vec usable = (role == kSky ? 0 : length) <= kLongestRay ? valid : 0;

    const Vec quotient =
        (role == kSky ? kSkyVoxels : max(kSparedShare * length, splat(kSparedVoxels))) /
        (role == kSky ? length : confidence);
    const Vec reach = role == kSky ? UINT16_MAX : kReachUnit * positive(length - quotient);
    *reinterpret_cast<UnalignedInts*>(reaches + at) = to_ints(usable > 0 ? reach : 0);

    Ints brick = role == kSky ? +kDirection : role == kMoving ? +kMover : Ints{} + +kSurface;
    Ints voxel{};
    for (int k = 0; k < 3; ++k) {
      const Vec end = role == kSky ? along[k] * quotient : sensor.position[k] + along[k];
      const Vec position = usable > 0 ? end : 0;
      Ints corner = to_ints(position);
      corner = position < to_floats(corner) ? corner - 1 : corner;
      store(offsets[k] + at, position - to_floats(corner));
      brick = Ints(Bits(brick) << 10) | ((corner >> 2) + kKeyMiddle);
      voxel = voxel << 2 | (corner & 3);
    }
    *reinterpret_cast<UnalignedInts*>(batch.brick + at) = usable > 0 ? brick : 0;
    *reinterpret_cast<UnalignedInts*>(batch.voxel + at) = usable > 0  ? voxel
                                                          : valid > 0 ? RayBatch::kOutOfRange
                                                                      : Ints{} + RayBatch::kInvalid;
  }
  float* __restrict rows = reinterpret_cast<float*>(quads);
  for (int i = 0; i < RayBatch::kSize; ++i) {
    for (int k = 0; k < 3; ++k) rows[4 * i + k] = offsets[k][i];
    rows[4 * i + 3] = batch.confidence[i];
  }
  for (int i = 0; i < RayBatch::kSize; ++i) batch.reach[i] = Reach(reaches[i]);
}

uint64_t seen_through(const Projection& camera, const ReachImage& image, const float* corner,
                      float farthest) {
  uint64_t voxels = 0;
#pragma GCC unroll 4
  for (int at = 0; at < kVoxels; at += kLanes) {
    Vec centre[3];
    for (int k = 0; k < 3; ++k) centre[k] = corner[k] + voxel_centres(k, at);
    const Vec z = dot(camera.rows[2], centre), inverse = 1 / z;
    const Vec u = dot(camera.rows[0], centre) * inverse, v = dot(camera.rows[1], centre) * inverse;
    const Vec distance = sqrt(dot(centre, centre));
    const Vec inside = min(min(u, camera.width - u), min(v, camera.height - v));
    const Vec seen = min(z, farthest - distance) > 0 ? inside : 0;
    const Ints column = to_ints((seen > 0 ? u : 0) * image.scale);
    const Ints row = to_ints((seen > 0 ? v : 0) * image.scale);
    const Vec reach = to_floats(gather(image.pixels, row * image.width + column));
    voxels |= lanes_above(seen > 0 ? reach : 0, kReachUnit * distance) << at;
  }
  return voxels;
}

}  // namespace
}  // namespace streetform
