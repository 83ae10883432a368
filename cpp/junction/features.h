// What the networks are told of each arm and each pair of arms, beside the corridors. All of it is
// bounded, so that no score runs away far from the training data.
#pragma once

#include "common/cloned.h"
#include "junction/layout.h"

namespace streetform::junction {

// Which kinds of evidence there are.
struct Kinds {
  bool grid, flow, tracks, observer;
};

struct alignas(64) Features {
  // An arm's first features say how it lies to the observer. Those from kOnArm to kOfObserver say
  // where the observer is on it, and are zero unless the observer heads in along it.
  static constexpr int kOnArm = 6, kOfObserver = 20, kOfArm = kOfObserver + 15, kOfPair = 19;

  Features(const PlainLayout& layout, const ArmTraffic& traffic, Kinds kinds);

  float pair[kOfPair][cloned::kBlock];
  float arm[kOfArm][PlainLayout::kPlaces];
  int arms, pairs;
};

}  // namespace streetform::junction
