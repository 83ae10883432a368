#include "volume/free_space.h"

#include <algorithm>

#include "common/parallel.h"

namespace streetform {
namespace {

using Counts = FreeSpace::Counts;

Counts once(Voxels voxels) {
  static constexpr auto kBytes = [] {
    std::array<std::array<uint16_t, 8>, 256> bytes{};
    for (int byte = 0; byte < 256; ++byte)
      for (int i = 0; i < 8; ++i) bytes[byte][i] = has(byte, i);
    return bytes;
  }();
  Counts counts;
  for (int voxel = 0; voxel < kVoxels; voxel += 8)
    std::ranges::copy(kBytes[voxels >> voxel & 255], &counts[voxel]);
  return counts;
}

void add_to(Counts& counts, const Counts passes) {
  for (int voxel = 0; voxel < kVoxels; ++voxel)
    counts[voxel] += std::min(passes[voxel], uint16_t(~counts[voxel]));
}

}  // namespace

void FreeSpace::add(const Crossed& crossed) {
  constexpr int64_t kGroup = 128;  // bricks that are fetched before any is used
  std::vector<Counts*> found(crossed.size());
  parallel_for((crossed.size() + kGroup - 1) / kGroup, 2, [&](int64_t group) {
    const int64_t begin = group * kGroup, end = std::min<int64_t>(begin + kGroup, crossed.size());
    for (int64_t i = begin; i < end; ++i)
      if (const int index = bricks_.find(crossed[i].first); index >= 0) {
        found[i] = &counts_[index];
        __builtin_prefetch(&found[i]->front()), __builtin_prefetch(&found[i]->back());
      }
    for (int64_t i = begin; i < end; ++i)
      if (found[i]) add_to(*found[i], once(crossed[i].second));
  });
  for (size_t i = 0; i < crossed.size(); ++i) {
    if (i % 4096 == 0) Monitor::poll();
    if (const auto& [brick, voxels] = crossed[i]; voxels && !found[i]) add(brick, once(voxels));
  }
}

void FreeSpace::add(const Coord& brick, const Counts& passes) {
  if (const size_t index = bricks_.add(brick); index < counts_.size())
    add_to(counts_[index], passes);
  else
    counts_.push_back(passes);
}

}  // namespace streetform
