// Chooses the labels that each brick holds: those in or near it, and those its data asks for.
//
// A brick owns the edges from its voxels to the next ones. So a voxel may take a label only if
// its own brick holds it, and so do the bricks of the three voxels before it.
#pragma once

#include <vector>

#include "volume/solver/prior.h"
#include "volume/solver/unary.h"

namespace streetform {

// The labels that a brick needs, and those that it needs its neighbours to hold.
struct Needs {
  Labels own = 0, previous[3] = {}, next[3] = {};

  // The label may take these voxels.
  void allow(int label, Voxels voxels) {
    if (voxels) own |= bit(label);
    for (int axis = 0; axis < 3; ++axis)
      if (voxels & layer(axis, 0)) previous[axis] |= bit(label);
  }

  // The label is in these voxels, and may spread from them by one.
  void allow_around(int label, Voxels voxels) {
    allow(label, voxels);
    for (int axis = 0; axis < 3; ++axis) {
      if (voxels & layer(axis, 1)) previous[axis] |= bit(label);
      if (voxels & layer(axis, kSide - 1)) next[axis] |= bit(label);
    }
  }

  void operator|=(const Needs& other) {
    own |= other.own;
    for (int axis = 0; axis < 3; ++axis)
      previous[axis] |= other.previous[axis], next[axis] |= other.next[axis];
  }
};

// The labels beyond `present` whose data could pay for a surface in this brick. This is what
// brings back a pole that the coarse levels have lost.
Needs demanded(const BrickCosts& costs, Labels present, const Prior& prior, bool finest);

// The `candidates` that the data hardly speaks against, beside the labels that are `present`.
Labels tolerated(const BrickCosts& costs, Labels present, Labels candidates, const Prior& prior);

Labels labels_to_hold(const Grid& grid, const std::vector<Needs>& needs, int brick);

// The voxels of a brick that may not take a label that it holds.
Voxels forbidden(const Grid& grid, const std::vector<Labels>& held, int brick, int label);

}  // namespace streetform
