// What the kernels that fit a mesh work on. Lengths are in voxels.
#pragma once

#include <cstdint>

namespace streetform {

// A vertex's neighbours in the four cubes around its edge, counter-clockwise seen from outside.
// Where the grid ends, it is its own neighbour.
struct Ring {
  int32_t around[4];
};

// x, y, z and a zero.
using Quad = float __attribute__((vector_size(16)));

// The lanes of two vectors that are listed, where b's are numbered on from a's.
#if defined(__clang__)
#define SF_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SF_PICK(a, b, ...) __builtin_shuffle(a, b, decltype((a) < (b)){__VA_ARGS__})
#endif

// A measured voxel, ready to be weighed. Symmetric matrices are xx, yy, zz, xy, yz, zx.
struct Sample {
  static constexpr int kVotes = 4;
  float mean[3];  // from its brick's lowest corner
  float weight, covariance[6];
  float view[3], frames;
  float color[3], colored;
  float votes[kVotes], voted[kVotes];
};

constexpr float kSampleReach = 2.2f;  // a vertex ignores those further away

struct Nearby {
  float mean[3];  // from the lowest corner of the vertices' brick
  const Sample* sample;
};

// Some vertices of one brick, side by side.
struct alignas(64) Batch {
  static constexpr int kSize = 16;
  using Column = float[kSize];
  // Given.
  Column position[3], label;
  Column across[2][3];  // between opposite neighbours
  Column move[3];       // since the start
  Column force[3];      // from the neighbours' starts
  Column stiffness;     // of the pull to the measurements, where they are many
  // Found.
  int32_t balance[9][kSize];
  // Sums over the samples: of the frames that saw this side, and of all votes and the label's.
  Column facing, votes, agreeing, color[3], colored;
};

// A vertex is at rest when its move is a symmetric matrix times the neighbours' say, plus an
// offset. Sweeps wait for memory, so these are kept short, and for a few vertices together.
struct Balances {
  static constexpr int kSize = 4;
  static constexpr float kUnit = 8192;
  int16_t parts[3][kSize][4];  // the diagonal, the rest and the offset, each with a zero
};

// The neighbours' say is a weighted sum of their moves, and of the vertex's own last two.
struct Stencil {
  float neighbours, now, before;
};

}  // namespace streetform
