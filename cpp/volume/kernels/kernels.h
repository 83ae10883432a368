// The inner loops. The headers that this one includes are plain data, because they are compiled
// under several instruction sets.
#pragma once

#include <cstdint>

#include "volume/kernels/frame.h"
#include "volume/kernels/mesh.h"
#include "volume/kernels/patch.h"
#include "volume/kernels/variables.h"

namespace streetform {

struct Kernels {
  const char* name;
  // A primal step, then a dual one; see sweep.cpp for the order of the bricks. `scale` is the size
  // of the multipliers against that of x. Returns the squared length of the move, in units of x.
  float (*step)(const BrickView&, const CostTable&, float scale);
  // The brick's part of the energy of x, with transitions near y that fit it exactly.
  double (*energy)(const BrickView&, const CostTable&, float scale);
  // The brick's part of a lower bound on the problem over the labels that the bricks hold.
  double (*bound)(const BrickView&, const CostTable&);
  // Writes three rows: the gradient of x^i, in a brick of more than two labels.
  void (*share_gradient)(const BrickView&, int i, float* rows);
  // The voxels where a row exceeds a threshold.
  uint64_t (*above)(const float* row, float threshold);
  // phi(n), and the nearest point to n in the convex set whose support function is phi.
  float (*support)(const PairCost&, const float* n);
  void (*project)(const PairCost&, float* n);

  // Which of up to 64 points lie within kSampleReach of a box. `xs` is followed, at `stride`, by
  // the ys and the zs. It reads up to 15 numbers beyond each.
  uint64_t (*near_box)(const float* xs, int64_t stride, int count, Quad low, Quad high);
  // Balances the first `size` vertices of a batch against the samples within about `radius`. With
  // `witness`, it also makes the sums.
  void (*weigh)(Batch&, int size, const Nearby*, int count, float radius, bool witness);
  // Writes some vertices' next moves over those `before`. Without balances, that is the stencil's
  // sum. Both ends are multiples of Balances::kSize.
  void (*relax)(const Ring*, const Balances*, const Quad* now, Quad* before, int begin, int end,
                Stencil);

  // Finds where all of a batch's rays end. An offset is from the voxel's lowest corner, and is
  // followed by the confidence.
  void (*place)(RayBatch&, const Sensor&, Quad* offsets);
  // The voxels of a brick whose centres are within their pixel's reach, and within `farthest`.
  // `corner` is the brick's lowest, from the camera.
  uint64_t (*seen_through)(const Projection&, const ReachImage&, const float* corner,
                           float farthest);
  // Adds a measurement's band and disc to a brick's rows.
  void (*spread)(const Spread&);
};

// The widest that this processor runs, unless the variable STREETFORM_SIMD names another.
const Kernels& kernels();

}  // namespace streetform
