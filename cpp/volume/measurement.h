// What is kept of the points that fell in one voxel. Lengths are in voxels.
#pragma once

#include <Eigen/Core>

#include "volume/voxel_map.h"

namespace streetform {

using Eigen::Matrix3f;
using Eigen::Vector3f;

// The weighted moments of a set of points, up to second order.
struct Moments {
  float weight = 0;
  Vector3f sum = Vector3f::Zero();
  Vector3f squares = Vector3f::Zero();   // xx, yy, zz
  Vector3f products = Vector3f::Zero();  // xy, yz, zx

  void add(const Moments& other) {
    weight += other.weight, sum += other.sum;
    squares += other.squares, products += other.products;
  }

  Moments moved(const Vector3f& shift) const {
    const Vector3f after = sum + weight * shift;
    return {weight, after, squares + shift.cwiseProduct(sum + after),
            products + shift.cwiseProduct(turned(sum)) + after.cwiseProduct(turned(shift))};
  }

  Vector3f mean() const { return sum / weight; }

  Matrix3f covariance() const {
    Matrix3f second;
    second << squares[0], products[0], products[2], products[0], squares[1], products[1],
        products[2], products[1], squares[2];
    return second / weight - mean() * mean().transpose();
  }

 private:
  static Vector3f turned(const Vector3f& v) { return {v.y(), v.z(), v.x()}; }
};

// The strongest few labels of a stream of votes (Misra and Gries). When one more arrives, all lose
// as much as the weakest has, which keeps the differences between the others.
struct Votes {
  static constexpr int kSlots = 4;
  float weights[kSlots];
  float labels[kSlots];  // whole numbers, so that a Measurement is an array of floats

  void add(int label, float weight) {
    int weakest = 0;
    for (int slot = 0; slot < kSlots; ++slot) {
      if (labels[slot] == label) {
        weights[slot] += weight;
        return;
      }
      if (weights[slot] < weights[weakest]) weakest = slot;
    }
    const float lost = std::min(weight, weights[weakest]);
    for (float& other : weights) other -= lost;
    if (weight > lost) labels[weakest] = label, weights[weakest] = weight - lost;
  }

  void add(const Votes& other, float scale) {
    other.for_each([&](int label, float weight) { add(label, scale * weight); });
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (int slot = 0; slot < kSlots; ++slot)
      if (weights[slot] > 0) visit(int(labels[slot]), weights[slot]);
  }
};

// A segmenter errs in patches, so the points of one frame are not independent: a frame has one
// vote in a voxel, however many points it put there. It counts by their mean confidence.
struct Measurement {
  float frames = 0;
  Moments points;                    // from the voxel's lowest corner
  Vector3f view = Vector3f::Zero();  // the sum over frames of the unit vector to the sensor
  Vector3f color = Vector3f::Zero();
  float colored = 0;  // the number of points summed in `color`
  Votes votes{};

  // Adds what other frames saw in the same voxel, with their votes multiplied by `scale`.
  void add(const Measurement& other, float scale = 1) {
    frames += other.frames, view += other.view;
    points.add(other.points);
    color += other.color, colored += other.colored;
    votes.add(other.votes, scale);
  }
};

constexpr int kMeasurementFloats = 26;
static_assert(sizeof(Measurement) == kMeasurementFloats * sizeof(float));

using Measurements = VoxelMap<Measurement>;

}  // namespace streetform
