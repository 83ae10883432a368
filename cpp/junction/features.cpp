#include "junction/features.h"

namespace streetform::junction {
namespace {

using cloned::kBlock;
constexpr int kPlaces = PlainLayout::kPlaces;
constexpr float kDegrees = float(1 / kDegree);

SF_IN_CLONE float bump(float value, float width) {
  return width * width / (width * width + value * value);
}

SF_IN_CLONE float ramp(float value, float from, float to) {
  return cloned::clamp((value - from) * (1 / (to - from)), 0, 1);
}

// Down a column of the table.
template <int Rows, int Columns, class... Values>
SF_IN_CLONE void put(float (*table)[Columns], int column, Values... values) {
  static_assert(sizeof...(values) == Rows);
  int row = 0;
  ((table[row++][column] = float(values)), ...);
}

SF_CLONED void describe(const PlainLayout& __restrict layout, const ArmTraffic& __restrict traffic,
                        Kinds kinds, Features& __restrict features) {
  const float two = layout.count == 2, three = layout.count == 3, observer = kinds.observer;
  const float grid = kinds.grid, flow = kinds.flow, tracks = kinds.tracks;
#pragma omp simd
  for (int i = 0; i < kPlaces; ++i) {
    const float dx = layout.dx[i], dy = layout.dy[i], width = layout.width[i];
    const float off = 180 - __builtin_fabsf(layout.heading[i]) * kDegrees;
    const float along = -dx * layout.x - dy * layout.y, right = dy * layout.x - dx * layout.y;
    const float share = right / width, on = observer * 2 * (1 - ramp(off, 20, 50));
    put<Features::kOnArm>(features.arm, i, observer, observer * dx, observer * __builtin_fabsf(dy),
                          observer * bump(off, 1), observer * bump(off, 3),
                          observer * bump(off, 10));
    put<Features::kOfObserver - Features::kOnArm>(
        features.arm + Features::kOnArm, i, on, on * ramp(along, 0, 6), on * ramp(along, 6, 9),
        on * ramp(along, 9, 24), on * ramp(along, 24, 27), on * ramp(along, 27, 50),
        on * bump(share, 0.05f), on * bump(share - 0.25f, 0.05f), on * bump(share - 0.2f, 0.2f),
        on * bump(share, 0.5f), on * bump(right, 0.4f), on * bump(right - 1.6f, 0.5f),
        on * bump(width / 2 - right - 1.6f, 0.5f), on * bump(right, 8));
    const float in = traffic.in[i], out = traffic.out[i], less = cloned::min(in, out);
    put<Features::kOfArm - Features::kOfObserver>(
        features.arm + Features::kOfObserver, i, grid, flow, tracks, two, three,
        ramp(width, 2, 3.5f), ramp(width, 3.5f, 5), ramp(width, 5, 7), ramp(width, 7, 12),
        ramp(width, 12, 30), in / (in + 4), out / (out + 4), (in + out) / (in + out + 2),
        (in + out) / (in + out + 12), less / (less + 3));
  }

  alignas(64) float turns[kBlock] = {}, first[kBlock] = {}, second[kBlock] = {};
  int pair = 0;
#pragma GCC unroll 6
  for (int i = 1; i < kMostArms; ++i)
#pragma GCC unroll 6
    for (int j = 0; j < i; ++j, ++pair)
      turns[pair] = layout.heading[i] - layout.heading[j], first[pair] = layout.width[i],
      second[pair] = layout.width[j];
  second[pair] = 1;
  const float corridors = kinds.grid || kinds.flow;
#pragma omp simd simdlen(kBlock)
  for (int i = 0; i < kBlock; ++i) {
    const float bend = __builtin_fabsf(180 - __builtin_fabsf(turns[i]) * kDegrees);
    const float ratio = (first[i] - second[i]) / (first[i] + second[i]);
    const float narrow = cloned::min(first[i], second[i]), wide = cloned::max(first[i], second[i]);
    put<Features::kOfPair>(
        features.pair, i, bump(bend, 1), bump(bend, 4), bump(bend, 15), ramp(bend, 70, 20),
        bump(90 - bend, 1.5f), bump(90 - bend, 8), bump(90 - bend, 25), ramp(bend, 120, 160),
        bump(ratio, 0.02f), bump(ratio, 0.08f), bump(ratio, 0.25f), ramp(narrow, 3, 7),
        ramp(narrow, 7, 20), ramp(wide, 3, 7), ramp(wide, 7, 20), two, three, corridors, observer);
  }
}

}  // namespace

Features::Features(const PlainLayout& layout, const ArmTraffic& traffic, Kinds kinds)
    : arms(layout.count), pairs(arms * (arms - 1) / 2) {
  describe(layout, traffic, kinds, *this);
}

}  // namespace streetform::junction
