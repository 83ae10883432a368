// A solution: each voxel's distribution over the labels.
#pragma once

#include <vector>

#include "volume/bricks.h"

namespace streetform {

struct Shares {
  std::vector<Labels> held;  // per brick
  std::vector<int64_t> firsts;
  Buffer<Row> all;

  // One per label held; none where that is a single label.
  const Row* rows(int brick) const { return all.data() + firsts[brick]; }

  template <class Visit>
  void for_labels(int brick, Visit visit) const {
    static const Row ones = Row::Ones();
    const Row* row = std::has_single_bit(held[brick]) ? &ones : rows(brick);
    for_bits(held[brick], [&](int label) { visit(label, *row++); });
  }

  // Each voxel's likeliest label among `among`, and its share; label 0 where all have none.
  void strongest(int brick, Labels among, uint8_t* labels, Row& shares) const {
    int32_t best[kVoxels] = {};
    shares.setZero();
    for_labels(brick, [&](int label, const Row& row) {
      if (!has(among, label)) return;
      for (int voxel = 0; voxel < kVoxels; ++voxel)
        best[voxel] ^= (best[voxel] ^ label) & -(row[voxel] > shares[voxel]);
      shares = shares.max(row);
    });
    std::ranges::copy(best, labels);
  }
};

}  // namespace streetform
