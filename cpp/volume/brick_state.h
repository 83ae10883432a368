// The variables of a brick that holds two labels or more. A brick with one label has none.
#pragma once

#include <memory>

#include "common/pool.h"
#include "volume/prior.h"
#include "volume/unary.h"

namespace streetform {

// A row of a coarser brick, over one eighth of it.
Row upsample(const Row& coarse, const Coord& octant);

class BrickState {
 public:
  struct Release {
    void operator()(BrickState* state) const { state->pool_.give_back(state, state->bytes_); }
  };
  using Pointer = std::unique_ptr<BrickState, Release>;

  // The state, its slots and its rows lie in one block. It needs one of the three starts below,
  // then `link` for each label and axis, and `load_costs`.
  static Pointer make(Pool& pool, const Grid& grid, int brick, Labels labels, const Prior& prior);
  static size_t bytes(Labels labels, const Prior& prior);

  // With even shares of some labels.
  void start_with(Labels present);
  // From its own variables under other labels, or from its parent's.
  void inherit(const BrickState& source);
  void inherit(const BrickState& parent, const Coord& octant);

  // Points a label at its rows in the next and the previous brick along an axis. The state of one
  // that does not hold the label, or holds it alone, is null.
  void link(int label, int axis, const BrickState* next, bool fills_next,
            const BrickState* previous);

  // forbidden(label) are the voxels that may not take it. Returns the largest cost.
  float load_costs(const BrickCosts& costs, const Row& least,
                   const std::array<Voxels, kMaxLabels>& forbidden);

  Labels labels() const { return labels_; }
  const BrickView& view() const { return view_; }
  Row x(int label) const {
    if (is_pair() && label == first_label()) return 1 - row(layout_.x);
    return row(layout_.x + 2 * place(label));
  }
  // What the kernels leave out of the energy: for two labels, the cheaper one's costs.
  double least_cost() const { return least_cost_; }

 private:
  using RowView = Eigen::Map<Row, Eigen::Aligned16>;

  BrickState(Pool& pool, size_t bytes, const Grid& grid, int brick, Labels labels);
  static size_t head_bytes(Labels labels);
  void add_share(int label, const Row& share);
  template <class Resample>
  void copy_from(const BrickState& source, Resample resample, const std::array<Voxels, 3>& crossed);

  bool is_pair() const { return view_.labels == 2; }
  bool has_mu() const { return bytes_ > head_bytes(labels_) + layout_.count * sizeof(Row); }
  int first_label() const { return std::countr_zero(labels_); }
  // Among the labels that have rows. The first of a pair has none, and is -1.
  int place(int label) const { return rank(labels_, label) - is_pair(); }
  int pair(int lower, int higher) const {
    const int i = rank(labels_, lower), j = rank(labels_, higher);
    return i * view_.labels - i * (i + 1) / 2 + j - i - 1;
  }

  // The variables of kernels.h, by label.
  RowView row(int index) const { return RowView(view_.row(index)); }
  RowView p(int label, int axis) const { return row(layout_.p + 3 * place(label) + axis); }
  RowView q(int label, int axis) const { return row(layout_.q + 3 * place(label) + axis); }
  RowView y(int lower, int higher, int axis) const {
    return row(layout_.y + 3 * pair(lower, higher) + axis);
  }
  RowView mu(int lower, int higher, int axis) const {
    return row(layout_.count + 3 * pair(lower, higher) + axis);
  }

  Pool& pool_;
  size_t bytes_;
  Labels labels_;
  Labels fresh_ = 0;    // that `inherit` found no variables for
  Labels flowing_ = 0;  // the pair that it found no transition for
  double least_cost_ = 0;
  Rows layout_;
  BrickView view_;
};

}  // namespace streetform
