#include "volume/solver/unary.h"

#include <numeric>
#include <stdexcept>
#include <string>

#include "common/parallel.h"

namespace streetform {

DenseUnary::DenseUnary(const Grid& grid, const float* values, const Coord& shape, int labels)
    : grid_(grid), values_(values), shape_(shape), labels_(labels) {
  constexpr int64_t kBlock = 4096;
  const int64_t voxels = shape.cast<int64_t>().prod();
  std::vector<double> floors((voxels + kBlock - 1) / kBlock);
  parallel_for(floors.size(), 4, [&](int64_t block) {
    const int64_t first = block * kBlock, count = std::min(kBlock, voxels - first);
    const Eigen::Map<const Eigen::ArrayXXf> costs(values + first * labels, labels, count);
    double total = (costs * 0).sum();  // NaN unless all are finite
    for (int64_t i = 0; i < count; ++i) {
      float least = costs(0, i);
      for (int label = 1; label < labels; ++label) least = std::min(least, costs(label, i));
      total += least;
    }
    floors[block] = total;
  });
  floor_ = std::accumulate(floors.begin(), floors.end(), 0.0);
  if (std::isfinite(floor_)) return;
  const float* bad = std::find_if_not(values, values + voxels * labels,
                                      [](float value) { return std::isfinite(value); });
  const int64_t voxel = (bad - values) / labels, column = voxel / shape.z();
  throw std::invalid_argument("unary is " + std::string(std::isnan(*bad) ? "NaN" : "infinite") +
                              " at voxel (" + std::to_string(column / shape.y()) + ", " +
                              std::to_string(column % shape.y()) + ", " +
                              std::to_string(voxel % shape.z()) + "); every cost must be finite");
}

void DenseUnary::read(int brick, BrickCosts& costs) const {
  const Coord corner = kSide * grid_.coord(brick), size = (shape_ - corner).min(kSide);
  const int64_t along_y = int64_t{shape_.z()} * labels_, along_x = along_y * shape_.y();
  const float* first = values_ + flat_index(corner, shape_) * labels_;
  // The columns lie far apart, so they are all asked for before any is used.
  for (int x = 0; x < size.x(); ++x)
    for (int y = 0; y < size.y(); ++y)
      for (int at = 0; at < kSide * labels_ + 16; at += 16)
        __builtin_prefetch(first + x * along_x + y * along_y + at);
  if ((size < kSide).any()) std::fill_n(costs.rows, labels_, Row::Zero());
  // Where the grid ends, the last voxel is read again and cleared.
  const Eigen::Array4i heights(0, 1, 2, 3), offsets = heights.min(size.z() - 1) * labels_;
  const Eigen::Array4f inside = (heights < size.z()).cast<float>();
  for (int x = 0; x < size.x(); ++x)
    for (int y = 0; y < size.y(); ++y) {
      const float* from = first + x * along_x + y * along_y;
      for (int label = 0; label < labels_; ++label, ++from)
        costs.rows[label].segment<kSide>(index_in_brick({x, y, 0})) =
            inside * Eigen::Array4f(from[0], from[offsets[1]], from[offsets[2]], from[offsets[3]]);
    }
  costs.listed = first_bits(labels_);
  const Row least = costs.cheapest(costs.listed);
  for (int label = 0; label < labels_; ++label)
    costs.rows[label] = (costs.rows[label] - least).min(kLargestCost);
}

void SparseUnary::read(int brick, BrickCosts& costs) const {
  const Row* row = rows_[brick].data();
  costs.listed = listed_[brick];
  for_bits(costs.listed, [&](int label) { costs.rows[label] = *row++; });
}

void SparseUnary::write(int brick, const BrickCosts& costs) {
  for_bits(costs.listed, [&](int label) {
    if ((costs.rows[label] != 0).any()) listed_[brick] |= bit(label);
  });
  rows_[brick].reserve(std::popcount(listed_[brick]));
  for_bits(listed_[brick], [&](int label) { rows_[brick].push_back(costs.rows[label]); });
}

SparseUnary coarsen(const Unary& unary, const Grid& fine, const Grid& coarse) {
  SparseUnary result(coarse.size());
  parallel_for(coarse.size(), 16, [&](int brick) {
    BrickCosts sums, costs;
    for (int eighth = 0; eighth < 8; ++eighth) {
      const Coord octant = corner_offset(eighth);
      const int child = fine.child(coarse.coord(brick), octant);
      if (child < 0) continue;
      unary.read(child, costs);
      for_bits(costs.listed, [&](int label) {
        const Row& from = costs.rows[label];
        Row& to = sums.list(label);
        for (const int voxel : {0, 8, 32, 40}) {  // a column of 2 x 2 x 4 each
          const Eigen::Array4f column = from.segment<4>(voxel) + from.segment<4>(voxel + 4) +
                                        from.segment<4>(voxel + 16) + from.segment<4>(voxel + 20);
          to.segment<2>(index_in_parent(octant, voxel)) << (column[0] + column[1]) / 4,
              (column[2] + column[3]) / 4;
        }
      });
    }
    result.write(brick, sums);
  });
  return result;
}

}  // namespace streetform
