// The data term rho: what each label costs in each voxel.
#pragma once

#include <vector>

#include "volume/bricks.h"

namespace streetform {

// Costs count as no more than this above a voxel's cheapest, so that sums of them stay finite.
constexpr float kLargestCost = 1e20f;

// One brick's costs. A label that is not listed costs zero, as does a voxel outside the grid.
struct BrickCosts {
  Labels listed = 0;
  alignas(64) Row rows[kMaxLabels];

  const Row& operator[](int label) const {
    static const Row zero = Row::Zero();
    return has(listed, label) ? rows[label] : zero;
  }

  Row& list(int label) {
    if (!has(listed, label)) rows[label].setZero(), listed |= bit(label);
    return rows[label];
  }

  // Each voxel's lowest cost over a set of labels.
  Row cheapest(Labels labels) const {
    Row least = Row::Constant(labels & ~listed ? 0 : INFINITY);
    for_bits(labels & listed, [&](int label) { least = least.min(rows[label]); });
    return least;
  }
};

class Unary {
 public:
  virtual ~Unary() = default;
  virtual void read(int brick, BrickCosts& costs) const = 0;
};

// A view of a C-ordered array (X, Y, Z, labels) on `Grid::box`. Each voxel's cheapest cost is
// taken off as it is read; `floor` is their sum.
class DenseUnary : public Unary {
 public:
  // Throws std::invalid_argument, naming the voxel, at a cost that is not finite.
  DenseUnary(const Grid& grid, const float* values, const Coord& shape, int labels);
  void read(int brick, BrickCosts& costs) const override;
  double floor() const { return floor_; }

 private:
  const Grid& grid_;
  const float* values_;
  Coord shape_;
  int labels_;
  double floor_ = 0;
};

// Keeps only the rows that are not zero.
class SparseUnary : public Unary {
 public:
  explicit SparseUnary(int bricks) : listed_(bricks), rows_(bricks) {}
  void read(int brick, BrickCosts& costs) const override;
  void write(int brick, const BrickCosts& costs);

 private:
  std::vector<Labels> listed_;
  std::vector<std::vector<Row>> rows_;
};

// The costs on `fine.coarser()`: the sum of 8 children over 4, since a face there is 4 fine ones.
SparseUnary coarsen(const Unary& unary, const Grid& fine, const Grid& coarse);

// A voxel's place in a C-ordered array of that shape.
inline int64_t flat_index(const Coord& voxel, const Coord& shape) {
  return (int64_t{voxel.x()} * shape.y() + voxel.y()) * shape.z() + voxel.z();
}

}  // namespace streetform
