// A solution: each voxel's distribution over the labels.
#pragma once

#include <vector>

#include "volume/bricks.h"

namespace streetform {

struct Shares {
  std::vector<Labels> held;            // per brick
  std::vector<std::vector<Row>> rows;  // one per label held; none where that is a single label

  template <class Visit>
  void for_labels(int brick, Visit visit) const {
    static const Row ones = Row::Ones();
    const Row* row = rows[brick].empty() ? &ones : rows[brick].data();
    for_bits(held[brick], [&](int label) { visit(label, *row++); });
  }

  // Each voxel's likeliest label among `among`, and its share; label 0 where all have none.
  void strongest(int brick, Labels among, uint8_t* labels, Row& shares) const {
    std::fill_n(labels, kVoxels, 0);
    shares.setZero();
    for_labels(brick, [&](int label, const Row& row) {
      if (!has(among, label)) return;
      for (int voxel = 0; voxel < kVoxels; ++voxel)
        labels[voxel] = row[voxel] > shares[voxel] ? label : labels[voxel];
      shares = shares.max(row);
    });
  }
};

}  // namespace streetform
