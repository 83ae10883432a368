#include "volume/solver/level.h"

#include <numeric>

#include "common/parallel.h"

namespace streetform {
namespace {

// A label stays in a brick while it has the first share of a voxel, and enters the neighbours from
// the second. A new label's transient reaches the first, and would spread like a fire from it.
// Coarse levels, whose surfaces have further to go, are the more generous.
struct Thresholds {
  float kept, spreading;
};
constexpr Thresholds kCoarse{0.04f, 0.15f}, kFinest{0.12f, 0.35f};
constexpr int kFewLabels = 4;
constexpr int kLinger = 3;  // labels are dropped at every so many choices

// What a brick needs for the labels that are in it; shares(label) is not asked of a lone label.
template <class Shares>
Needs needs_of(Labels labels, Voxels inside, bool finest, Shares shares) {
  const Thresholds least = finest ? kFinest : kCoarse;
  Needs needs;
  const float kept = std::min(least.kept, 0.9f / std::popcount(labels));  // some label exceeds it
  // Labels that nothing tells apart would share their voxels evenly for ever. Of many such, the
  // first does for all.
  std::pair<Voxels, float> seen[kMaxLabels];
  int count = 0;
  for_bits(labels, [&](int label) {
    if (std::has_single_bit(labels)) return needs.allow_around(label, inside);
    const auto row = shares(label);
    const Voxels voxels = inside & kernels().above(row.data(), kept);
    if (std::popcount(labels) > kFewLabels) {
      const float total = row.sum();
      if (std::any_of(seen, seen + count, [&](const auto& other) {
            return other.first == voxels && std::abs(other.second - total) < 1e-4f * total;
          }))
        return;
      seen[count++] = {voxels, total};
    }
    needs.allow(label, voxels);
    needs.allow_around(label, inside & kernels().above(row.data(), least.spreading));
  });
  return needs;
}

}  // namespace

Level::Level(const Grid& grid, const Unary& unary, const Prior& prior, const Level* coarse,
             bool roomy, bool finest)
    : grid_(grid),
      unary_(unary),
      prior_(prior),
      finest_(finest),
      held_(grid.size()),
      bricks_(grid.size()),
      needs_(grid.size()),
      lingering_(grid.size()),
      standing_(grid.size()) {
  if (!coarse) {
    hold(std::vector(grid.size(), prior.all()),
         [&](int, BrickState& state) { state.start_with(prior.all()); });
    return;
  }
  const std::vector<Labels> nearby = roomy ? coarse->labels_around() : std::vector<Labels>{};
  parallel_for(grid.size(), 64, [&](int brick) {
    const int parent = coarse->grid_.find(grid.parent(brick));
    const BrickState* source = coarse->bricks_[parent].state.get();
    const Coord octant = grid.octant(brick);
    needs_[brick] = needs_of(coarse->held_[parent], grid.inside(brick), finest,
                             [&](int label) { return upsample(source->x(label), octant); });
    BrickCosts costs;
    unary.read(brick, costs);
    lingering_[brick] = demanded(costs, needs_[brick].own, prior, finest);
    lingering_[brick] |= needs_[brick];
    if (roomy) standing_[brick] = tolerated(costs, needs_[brick].own, nearby[parent], prior);
    // Most bricks keep a single label, and then their costs need not be read again.
    if (std::has_single_bit(needs_[brick].own))
      held_[brick] = needs_[brick].own, load_costs(brick, costs);
  });
  hold(wanted_labels(), [&](int brick, BrickState& state) {
    const int parent = coarse->grid_.find(grid.parent(brick));
    if (const BrickState* source = coarse->bricks_[parent].state.get())
      state.inherit(*source, grid.octant(brick));
    else
      state.start_with(coarse->held_[parent] & state.labels());
  });
}

// Gives each brick its labels; start(brick, state) fills in the variables of a new state.
template <class Start>
void Level::hold(const std::vector<Labels>& labels, Start start) {
  std::vector<uint8_t> changed(grid_.size());
  parallel_for(grid_.size(), 64, [&](int brick) {
    if (labels[brick] == held_[brick]) return;
    BrickState::Pointer state;
    if (!std::has_single_bit(labels[brick])) {
      state = BrickState::make(pool_, grid_, brick, labels[brick], prior_);
      start(brick, *state);
    }
    bricks_[brick].state = std::move(state);
    held_[brick] = labels[brick];
    changed[brick] = true;
  });
  parallel_for(grid_.size(), 64, [&](int brick) {
    bool before = changed[brick], after = false;
    for (int axis = 0; axis < 3; ++axis) {
      before |= grid_.previous(brick, axis) >= 0 && changed[grid_.previous(brick, axis)];
      after |= grid_.next(brick, axis) >= 0 && changed[grid_.next(brick, axis)];
    }
    const bool has_state = bool(bricks_[brick].state);
    if (has_state && (before || after)) link(brick);
    if (has_state ? before : changed[brick]) {
      BrickCosts costs;
      unary_.read(brick, costs);
      load_costs(brick, costs);
    }
    if (has_state && before) bricks_[brick].motion = INFINITY;
    if (!has_state && changed[brick]) bricks_[brick].motion = 0, bricks_[brick].stepped = true;
  });
}

void Level::load_costs(int brick, const BrickCosts& costs) {
  const Row least = costs.cheapest(prior_.all());
  BrickState* state = bricks_[brick].state.get();
  if (!state) {
    bricks_[brick].largest_cost = 0;
    bricks_[brick].energy = (costs[std::countr_zero(held_[brick])] - least).sum();
    return;
  }
  std::array<Voxels, kMaxLabels> barred;
  for_bits(held_[brick], [&](int label) { barred[label] = forbidden(grid_, held_, brick, label); });
  bricks_[brick].largest_cost = state->load_costs(costs, least, barred);
}

void Level::link(int brick) {
  for_bits(held_[brick], [&](int label) {
    const auto holds = [&](int other) { return other >= 0 && has(held_[other], label); };
    const auto state = [&](int other) {
      return holds(other) ? bricks_[other].state.get() : nullptr;
    };
    for (int axis = 0; axis < 3; ++axis) {
      const int next = grid_.next(brick, axis), previous = grid_.previous(brick, axis);
      bricks_[brick].state->link(label, axis, state(next), holds(next), state(previous));
    }
  });
}

std::vector<Labels> Level::wanted_labels() const {
  std::vector<Labels> labels(grid_.size());
  parallel_for(grid_.size(), 1024, [&](int brick) {
    labels[brick] = standing_[brick] | labels_to_hold(grid_, lingering_, brick);
  });
  return labels;
}

// For each brick, the labels in it and in the six next to it.
std::vector<Labels> Level::labels_around() const {
  std::vector<Labels> labels(grid_.size());
  for (int brick = 0; brick < grid_.size(); ++brick) {
    labels[brick] = needs_[brick].own;
    for (const int other : grid_.neighbours(brick))
      if (other >= 0) labels[brick] |= needs_[other].own;
  }
  return labels;
}

void Level::survey() {
  const bool forget = ++choices_ % kLinger == 0;
  parallel_for(grid_.size(), 256, [&](int brick) {
    if (bricks_[brick].state && std::exchange(bricks_[brick].unsurveyed, false))
      needs_[brick] = needs_of(held_[brick], grid_.inside(brick), finest_,
                               [&](int label) { return bricks_[brick].state->x(label); });
    if (forget) lingering_[brick] = {};
    lingering_[brick] |= needs_[brick];
  });
}

void Level::choose_labels() {
  survey();
  change_labels(wanted_labels());
}

void Level::hold_all_labels() { change_labels(std::vector(grid_.size(), prior_.all())); }

void Level::change_labels(const std::vector<Labels>& labels) {
  hold(labels, [&](int brick, BrickState& state) {
    if (const BrickState* source = bricks_[brick].state.get())
      state.inherit(*source);
    else
      state.start_with(held_[brick] & state.labels());
  });
}

std::vector<Awake> Level::awake_bricks(float calm) const {
  Buffer<uint8_t> moving(grid_.size());
  parallel_for(grid_.size(), 4096, [&](int brick) {
    moving[brick] =
        bricks_[brick].state && (bricks_[brick].motion >= calm * calm ||
                                 std::ranges::any_of(grid_.neighbours(brick), [&](int other) {
                                   return other >= 0 && bricks_[other].motion >= calm * calm;
                                 }));
  });
  std::vector<Awake> awake;
  for (int brick = 0; brick < grid_.size(); ++brick)
    if (moving[brick])
      awake.push_back({&bricks_[brick].state->view(), brick, std::popcount(held_[brick])});
  return awake;
}

void Level::iterate(int steps, float balance, float calm) {
  // The multipliers grow to the size of the surface costs, unless all the data is far weaker.
  float largest = 0;
  for (const Brick& brick : bricks_) largest = std::max(largest, brick.largest_cost);
  scale_ = balance * (largest > 0 ? std::clamp(4 * largest, 1e-6f * prior_.scale(), prior_.scale())
                                  : prior_.scale());
  const std::vector<Awake> awake = awake_bricks(calm);
  const std::vector<float> motion = sweep(grid_, awake, prior_.table(), scale_, steps);
  for (size_t i = 0; i < awake.size(); ++i) {
    Brick& brick = bricks_[awake[i].brick];
    brick.motion = motion[i], brick.stepped = brick.unsurveyed = true;
  }
}

double Level::energy() {
  parallel_for(grid_.size(), 64, [&](int index) {
    Brick& brick = bricks_[index];
    if (!brick.state) return;
    bool stale = brick.stepped;
    for (int axis = 0; axis < 3; ++axis)
      stale |= grid_.next(index, axis) >= 0 && bricks_[grid_.next(index, axis)].stepped;
    if (stale)
      brick.energy =
          brick.state->least_cost() + kernels().energy(brick.state->view(), prior_.table(), scale_);
  });
  double total = 0;
  for (Brick& brick : bricks_) total += brick.energy, brick.stepped = false;
  return total;
}

double Level::lower_bound() const {
  if (std::ranges::count(held_, prior_.all()) < grid_.size()) return 0;
  std::vector<double> parts(grid_.size());
  parallel_for(grid_.size(), 16, [&](int brick) {
    const BrickState& state = *bricks_[brick].state;
    parts[brick] = state.least_cost() + kernels().bound(state.view(), prior_.table());
  });
  return std::max(0.0, std::accumulate(parts.begin(), parts.end(), 0.0));
}

Shares Level::shares() const {
  Shares shares{held_, {0}, {}};
  for (const Labels held : held_)
    shares.firsts.push_back(shares.firsts.back() +
                            (std::has_single_bit(held) ? 0 : std::popcount(held)));
  shares.all.resize(shares.firsts.back());
  parallel_for(grid_.size(), 256, [&](int brick) {
    Row* row = shares.all.data() + shares.firsts[brick];
    if (const BrickState* state = bricks_[brick].state.get())
      for_bits(held_[brick], [&](int label) { *row++ = state->x(label); });
  });
  return shares;
}

}  // namespace streetform
