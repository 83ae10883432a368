#include "volume/brick_state.h"

#include <utility>

namespace streetform {
namespace {

constexpr float kForbidden = 1e10f * kLargestCost;

// What the kernels read of a neighbour that has no such rows.
alignas(64) const float kZeros[2 * kVoxels] = {};

Row ones_at(Voxels voxels) {
  static const auto kNibbles = [] {
    std::array<Eigen::Array4f, 16> nibbles;
    for (int bits = 0; bits < 16; ++bits)
      nibbles[bits] << has(bits, 0), has(bits, 1), has(bits, 2), has(bits, 3);
    return nibbles;
  }();
  Row row;
  for (int voxel = 0; voxel < kVoxels; voxel += 4)
    row.segment<4>(voxel) = kNibbles[voxels >> voxel & 15];
  return row;
}

}  // namespace

Row upsample(const Row& coarse, const Coord& octant) {
  Row fine;
  const float* corner = coarse.data() + index_in_parent(octant, 0);
  for (int voxel = 0; voxel < kVoxels; voxel += kSide) {
    const float* pair = corner + (voxel >> 1 & 0b010100);
    fine.segment<kSide>(voxel) << pair[0], pair[0], pair[1], pair[1];
  }
  return fine;
}

BrickState::Pointer BrickState::make(Pool& pool, const Grid& grid, int brick, Labels labels,
                                     const Prior& prior) {
  const size_t size = bytes(labels, prior);
  return Pointer(new (pool.take(size)) BrickState(pool, size, grid, brick, labels));
}

size_t BrickState::bytes(Labels labels, const Prior& prior) {
  const int n = std::popcount(labels), mus = prior.has_polytope(labels) ? 3 * n * (n - 1) / 2 : 0;
  return head_bytes(labels) + (rows_for(n).count + mus) * sizeof(Row);
}

size_t BrickState::head_bytes(Labels labels) {
  return (sizeof(BrickState) + std::popcount(labels) * sizeof(Slot) + 63) / 64 * 64;
}

BrickState::BrickState(Pool& pool, size_t bytes, const Grid& grid, int brick, Labels labels)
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
  if (is_pair()) row(layout_.x + 1) = row(layout_.x) = 0.5f;
  for_bits(labels, [&](int label) { view_.slots[rank(labels, label)].label = label; });
}

// A pair splits evenly what neither of its labels is given.
void BrickState::add_share(int label, const Row& share) {
  const int at = layout_.x + 2 * std::max(place(label), 0);
  row(at + 1) = row(at) += (is_pair() ? place(label) + 0.5f : 1) * share;
}

void BrickState::start_with(Labels present) {
  for_bits(present,
           [&](int label) { add_share(label, Row::Constant(1.f / std::popcount(present))); });
}

void BrickState::inherit(const BrickState& source) {
  constexpr Voxels kAll = ~Voxels{0};
  copy_from(source, [](const auto& same) -> const auto& { return same; }, {kAll, kAll, kAll});
}

void BrickState::inherit(const BrickState& parent, const Coord& octant) {
  const auto odd = [](int axis) { return layer(axis, 1) | layer(axis, 3); };
  copy_from(parent, [&](const Row& coarse) { return upsample(coarse, octant); },
            {odd(0), odd(1), odd(2)});
}

// `resample` takes a row there to a row here, and `crossed[axis]` are the voxels here whose edge is
// an edge there.
template <class Resample>
void BrickState::copy_from(const BrickState& source, Resample resample,
                           const std::array<Voxels, 3>& crossed) {
  const Labels kept = labels_ & source.labels_;
  const bool has_pair = std::popcount(kept) > 1, both_full = !is_pair() && !source.is_pair();
  for_bits(kept, [&](int label) { add_share(label, resample(source.x(label))); });
  for (int axis = 0; axis < 3 && has_pair; ++axis) {
    const Row edge = ones_at(view_.edges[axis]);
    for_bits(kept, [&](int i) {
      if (source.place(i) < 0) return;
      if (is_pair())
        row(layout_.p + axis) += (2 * place(i) + 1) * edge * resample(source.p(i, axis));
      else
        p(i, axis) = edge * resample(source.p(i, axis));
    });
    if (is_pair() && has_mu()) row(layout_.count + axis) = row(layout_.p + axis);
    if (is_pair()) continue;
    const Row crossing = ones_at(view_.edges[axis] & crossed[axis]);
    for_bits(kept, [&](int i) {
      if (both_full) q(i, axis) = edge * resample(source.q(i, axis));
      for_bits(kept & ~first_bits(i + 1), [&](int j) {
        if (both_full) y(i, j, axis) = crossing * resample(source.y(i, j, axis));
        if (has_mu() && source.has_mu()) mu(i, j, axis) = resample(source.mu(i, j, axis));
      });
    });
  }
  if (is_pair() || !has_pair) return;
  fresh_ = labels_ & ~kept, flowing_ = source.is_pair() ? kept : 0;
}

void BrickState::link(int label, int axis, const BrickState* next, bool fills_next,
                      const BrickState* previous) {
  Slot& slot = view_.slots[rank(labels_, label)];
  const int ahead = next ? next->place(label) : 0, behind = previous ? previous->place(label) : -1;
  slot.next_x[axis] = next ? next->view_.row(next->layout_.x + 2 * std::max(ahead, 0)) : kZeros;
  slot.next_base[axis] = next ? ahead < 0 : fills_next;
  slot.next_sign[axis] = ahead < 0 ? -1 : 1;
  slot.previous_p[axis] = behind < 0 ? kZeros : previous->p(label, axis).data();
}

float BrickState::load_costs(const BrickCosts& costs, const Row& least,
                             const std::array<Voxels, kMaxLabels>& forbidden) {
  // A new label gets the multipliers of the inherited label with the most similar costs. It then
  // starts with no force on it but its data's.
  const Labels fresh = std::exchange(fresh_, 0);
  for_bits(fresh, [&](int label) {
    int twin = -1;
    float closest = INFINITY;
    for_bits(labels_ & ~fresh, [&](int other) {
      const float difference = (costs[label] - costs[other]).abs().sum();
      if (difference <= closest) twin = other, closest = difference;
    });
    for (int axis = 0; axis < 3 && twin >= 0; ++axis) p(label, axis) = p(twin, axis);
  });
  if (const Labels flowing = std::exchange(flowing_, 0)) {
    const int lower = std::countr_zero(flowing), higher = std::bit_width(flowing) - 1;
    kernels().share_gradient(view_, place(higher), y(lower, higher, 0).data());
  }

  float largest = 0;
  Row first = Row::Zero();
  for_bits(labels_, [&](int label) {
    Row cost = costs[label] - least;
    largest = std::max(largest, cost.maxCoeff());
    if (forbidden[label]) cost = cost.max(kForbidden * ones_at(forbidden[label]));
    if (!is_pair())
      row(layout_.cost + place(label)) = cost;
    else if (place(label) < 0)
      first = cost;
    else
      row(layout_.cost) = cost - first, least_cost_ = cost.min(first).sum();
  });
  return largest;
}

}  // namespace streetform
