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

#include "volume/kernels/mesh.h"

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
  int cost, x, ahead, p, q, y, count;  // `ahead` is the extrapolated x; p, q and y have 3 axes
};

// Between two labels no transition can exceed its source, so such a brick has no q.
static constexpr Rows rows_for(int n) {
  const int y = n == 2 ? 6 * n : 9 * n;
  return {0, n, 2 * n, 3 * n, 6 * n, y, y + 3 * n * (n - 1) / 2};
}

// One label of a brick, and its rows in the six bricks around.
struct Slot {
  const float* next_x[3];
  const float* next_ahead[3];
  const float* previous_p[3];
  int label;
};

struct BrickView {
  float* rows;
  const Slot* slots;
  int labels;         // at least 2
  uint64_t inside;    // the voxels that are part of the problem
  uint64_t edges[3];  // those whose next voxel along the axis is too
};

struct CostTable {
  const PairCost* pairs;  // labels x labels
  int labels;
};

struct Kernels {
  const char* name;
  // A step is `primal` on every brick, then `dual` on every brick. `scale` is the size of the
  // multipliers against that of x. Each returns the squared length of its move, in units of x.
  float (*primal)(const BrickView&, float scale);
  float (*dual)(const BrickView&, const CostTable&, float scale);
  // The brick's part of the energy of x, with transitions near y that fit it exactly.
  double (*energy)(const BrickView&, const CostTable&, float scale);
  // The brick's part of a lower bound on the problem over the labels that the bricks hold.
  double (*bound)(const BrickView&, const CostTable&);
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
};

// The widest that this processor runs, unless the variable STREETFORM_SIMD names another.
const Kernels& kernels();

}  // namespace streetform
