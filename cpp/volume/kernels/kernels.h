// The solver's inner loops, which work on one brick of 4 x 4 x 4 voxels at a time.
//
// With y^ij = x^ij - x^ji, the net transition from label i into label j, the energy is
//
//     min  sum_i rho^i x^i + sum_{i<j} phi^ij(y^ij)       over x on the simplex, and y
//     s.t. grad_k x^i + sum_j y^ij_k = 0                  (multiplier p^i_k)
//          sum_j max(y^ij_k, 0) <= x^i                    (multiplier q^i_k >= 0)
//
// The second constraint says that x^ii is not negative, and is what allows costs that are not a
// metric. This header is plain data, because it is compiled under several instruction sets.
#pragma once

#include <cstdint>

#include "volume/kernels/frame.h"
#include "volume/kernels/mesh.h"
#include "volume/kernels/patch.h"

namespace streetform {

constexpr int kMaxLabels = 64;
constexpr int kSide = 4;
constexpr int kVoxels = kSide * kSide * kSide;
constexpr int kStride[3] = {kSide * kSide, kSide, 1};

// A convex polytope that holds the origin. One without faces stands for none.
struct Polytope {
  struct Face {
    float normal[3], offset;  // inside, normal . x <= offset
  };
  struct Edge {
    float start[3], along[3];
  };
  const Face* faces;
  const Edge* edges;
  int face_count, edge_count;
};

// phi(n) = isotropic |n| + segment |n_z| + the support functions of a half-sphere under a cap and
// of a polytope. A polytope's term is max mu . y over a multiplier mu in it, and comes with no
// segment or cap.
struct PairCost {
  float isotropic, segment;
  float radius;  // of the half-sphere; 0 for none
  float height;  // of the cap; negative where the pair's first label belongs on top
  Polytope polytope;
};

// Where each variable starts in a brick of n labels, in rows of one float per voxel.
// Where some pair has a polytope, a mu for each y follows after `count`.
struct Rows {
  int cost, x, p, q, y, count;  // each x is followed by its extrapolation; p, q and y have 3 axes
};

// Two labels need only the second's cost over the first, its x and its p; see pair.h.
static constexpr Rows rows_for(int n) {
  if (n == 2) return {0, 1, 3, 6, 6, 6};
  return {0, n, 3 * n, 6 * n, 9 * n, 9 * n + 3 * n * (n - 1) / 2};
}

// One label of a brick, and its rows in the six bricks around.
struct Slot {
  const float* next_x[3];
  const float* previous_p[3];
  float next_base[3], next_sign[3];  // the share there is base + sign * next_x
  int label;
};

struct BrickView {
  float* rows;
  Slot* slots;
  int labels;         // at least 2
  uint64_t inside;    // the voxels that are part of the problem
  uint64_t edges[3];  // those whose next voxel along the axis is too

  __attribute__((always_inline)) float* row(int index) const { return rows + index * kVoxels; }
};

struct CostTable {
  const PairCost* pairs;  // labels x labels
  int labels;
};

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
  void (*spread)(const Spread&);
};

// The widest that this processor runs, unless the variable STREETFORM_SIMD names another.
const Kernels& kernels();

}  // namespace streetform
