// The variables of a brick that holds two labels or more. A brick with one label has none.
#pragma once

#include <memory>
#include <utility>

#include "common/pool.h"
#include "volume/prior.h"
#include "volume/unary.h"

namespace streetform {

class BrickState {
 public:
  using RowView = Eigen::Map<Row, Eigen::Aligned16>;

  struct Release {
    void operator()(BrickState* state) const { state->pool_.give_back(state, state->bytes_); }
  };
  using Pointer = std::unique_ptr<BrickState, Release>;

  // The state, its slots and its rows lie in one block. All variables start at zero.
  static Pointer make(Pool& pool, const Grid& grid, int brick, Labels labels, const Prior& prior) {
    const size_t size = bytes(labels, prior);
    return Pointer(new (pool.take(size)) BrickState(pool, size, grid, brick, labels));
  }

  static size_t bytes(Labels labels, const Prior& prior) {
    const Rows rows = rows_for(std::popcount(labels));
    const int mus = prior.has_polytope(labels) ? rows.count - rows.y : 0;
    return head_bytes(labels) + (rows.count + mus) * sizeof(Row);
  }

  Labels labels() const { return labels_; }
  const BrickView& view() const { return view_; }
  Slot& slot(int label) { return reinterpret_cast<Slot*>(this + 1)[rank(labels_, label)]; }

  // The variables of kernels.h, by label.
  RowView cost(int label) const { return row(layout_.cost + rank(labels_, label)); }
  RowView x(int label) const { return row(layout_.x + rank(labels_, label)); }
  RowView ahead(int label) const { return row(layout_.ahead + rank(labels_, label)); }
  RowView p(int label, int axis) const { return row(layout_.p + 3 * rank(labels_, label) + axis); }
  RowView q(int label, int axis) const { return row(layout_.q + 3 * rank(labels_, label) + axis); }
  RowView y(int lower, int higher, int axis) const {
    return row(layout_.y + 3 * pair(lower, higher) + axis);
  }
  RowView mu(int lower, int higher, int axis) const {
    return row(layout_.count + 3 * pair(lower, higher) + axis);
  }

  // Starts from another brick's variables. `resample` takes a row there to a row here, and
  // `crossed[axis]` are the voxels here whose edge is an edge there.
  template <class Resample>
  void inherit(const BrickState& source, Resample resample, const std::array<Voxels, 3>& crossed) {
    const Labels kept = labels_ & source.labels_;
    for_bits(kept, [&](int label) { ahead(label) = x(label) = resample(source.x(label)); });
    for (int axis = 0; axis < 3; ++axis) {
      const Row edge = ones_at(view_.edges[axis]), crossing = edge * ones_at(crossed[axis]);
      for_bits(kept, [&](int i) {
        p(i, axis) = edge * resample(source.p(i, axis));
        if (view_.labels > 2 && source.view_.labels > 2)
          q(i, axis) = edge * resample(source.q(i, axis));
        for_bits(kept & ~first_bits(i + 1), [&](int j) {
          y(i, j, axis) = crossing * resample(source.y(i, j, axis));
          if (has_mu() && source.has_mu()) mu(i, j, axis) = resample(source.mu(i, j, axis));
        });
      });
    }
    fresh_ = labels_ & ~kept;
  }

  // Gives each label that `inherit` found no variables for the multipliers of the inherited label
  // with the most similar costs. It then starts with no force on it but its data's.
  void start_new_labels(const BrickCosts& costs) {
    const Labels fresh = std::exchange(fresh_, 0);
    for_bits(fresh, [&](int label) {
      int twin = -1;
      float least = INFINITY;
      for_bits(labels_ & ~fresh, [&](int other) {
        const float difference = (costs[label] - costs[other]).abs().sum();
        if (difference <= least) twin = other, least = difference;
      });
      for (int axis = 0; axis < 3 && twin >= 0; ++axis) p(label, axis) = p(twin, axis);
    });
  }

  static Row ones_at(Voxels voxels) {
    Row row = Row::Ones();
    for_bits(~voxels, [&](int voxel) { row[voxel] = 0; });
    return row;
  }

 private:
  BrickState(Pool& pool, size_t bytes, const Grid& grid, int brick, Labels labels)
      : pool_(pool),
        bytes_(bytes),
        labels_(labels),
        layout_(rows_for(std::popcount(labels))),
        view_{reinterpret_cast<float*>(this) + head_bytes(labels) / sizeof(float),
              reinterpret_cast<Slot*>(this + 1),
              std::popcount(labels),
              grid.inside(brick),
              {grid.edges(brick, 0), grid.edges(brick, 1), grid.edges(brick, 2)}} {
    std::fill_n(view_.rows, (bytes - head_bytes(labels)) / sizeof(float), 0.f);
    for_bits(labels, [&](int label) { slot(label).label = label; });
  }

  static size_t head_bytes(Labels labels) {
    return (sizeof(BrickState) + std::popcount(labels) * sizeof(Slot) + 63) / 64 * 64;
  }

  bool has_mu() const { return bytes_ > head_bytes(labels_) + layout_.count * sizeof(Row); }

  int pair(int lower, int higher) const {
    const int i = rank(labels_, lower), j = rank(labels_, higher);
    return i * view_.labels - i * (i + 1) / 2 + j - i - 1;
  }

  RowView row(int index) const { return RowView(view_.rows + index * kVoxels); }

  Pool& pool_;
  size_t bytes_;
  Labels labels_, fresh_ = 0;
  Rows layout_;
  BrickView view_;
};

}  // namespace streetform
