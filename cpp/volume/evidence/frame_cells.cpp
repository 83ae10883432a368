#include "volume/evidence/frame_cells.h"

#include <cstring>
#include <span>

#include "common/parallel.h"

namespace streetform {
namespace {

constexpr int kRun = 48 * RayBatch::kSize;  // rays that one thread sums at a time

// In an index, the End counts as part of x.
Coord indexed(End end, const Coord& brick) { return brick + Coord(4 * kKeyMiddle * end, 0, 0); }

void load_points(const Rays& rays, int64_t begin, int size, RayBatch& batch) {
  auto& [x, y, z] = batch.point;
  if (!rays.camera) {
    const float* points = rays.points + 3 * begin;
    for (int i = 0; i < size; ++i)
      x[i] = points[3 * i], y[i] = points[3 * i + 1], z[i] = points[3 * i + 2];
    return;
  }
  const Eigen::Matrix3d& k = rays.camera->intrinsics;
  const int width = rays.camera->width;
  const float* depths = rays.points + begin;
  for (int i = 0; i < size; i += 16) __builtin_prefetch(depths + RayBatch::kSize + i);
  for (int i = 0; i < size;) {
    const int row = int((begin + i) / width), shift = int(begin - int64_t{row} * width);
    const float down = float((row - k(1, 2)) / k(1, 1)), step = float(1 / k(0, 0));
    const float middle = float(k(0, 2) + k(0, 1) * down);
    for (const int end = std::min(size, width - shift); i < end; ++i) {
      const float depth = depths[i] > 0 ? depths[i] : 0;
      x[i] = depth * ((float(i + shift) - middle) * step), y[i] = depth * down, z[i] = depth;
    }
  }
}

// Says whether any of the rays has a label.
bool load(const Rays& rays, int64_t begin, int size, RayBatch& batch) {
  load_points(rays, begin, size, batch);
  if (rays.confidence) std::copy_n(rays.confidence + begin, size, batch.confidence);
  const uint8_t* labels = rays.labels + begin * rays.choices;
  uint8_t any = 0;
  for (int i = 0; i < size * rays.choices; ++i) any |= labels[i];
  if (!any) std::fill_n(batch.role, size, 0.f);
  for (int i = 0; any && i < size; ++i) batch.role[i] = labels[i * rays.choices];
  return any;
}

}  // namespace

// Sums a run of rays in two passes: one finds the cells, and one adds to them.
class FrameCells::Summer {
 public:
  void sum(const Rays& rays, int64_t begin, int size, const Sensor& sensor, Reach* reaches,
           Run& run) {
    run.bricks.clear(), cells_.clear(), table_.assign(2048, kEmpty);
    RayBatch batch{};
    std::ranges::fill(batch.confidence, 1.f);
    bool has_labels = false;
    for (int first = 0; first < size; first += RayBatch::kSize) {
      const int count = std::min(RayBatch::kSize, size - first);
      has_labels |= load(rays, begin + first, count, batch);
      kernels().place(batch, sensor, offsets_ + first);
      if (reaches) std::copy_n(batch.reach, count, reaches + begin + first);
      mark_cells(batch, count, places_ + first, run);
    }
    const int cells = number_cells(run);
    run.sums.assign(cells, Sums{}), run.votes.assign(has_labels ? cells : 0, Votes{});
    add_points(size, run.sums.data());
    if (rays.colors) add_colors(rays.colors + 3 * begin, size, run.sums.data());
    if (has_labels) add_votes(rays, begin, size, run.votes.data());
    for (Run::Brick& brick : run.bricks)
      for (int i = 0; i < std::popcount(brick.voxels); ++i)
        brick.rays += int(run.sums[brick.first + i].products[3]);
  }

 private:
  struct Slot {
    BrickKey key;
    int32_t first;  // of the brick's `cells_`
  };
  static constexpr Slot kEmpty{1, -1};  // no brick has this key

  static size_t hash(BrickKey key) { return key * 0x9e3779b1 >> 15; }

  static Slot& slot_of(BrickKey key, std::span<Slot> table) {
    for (size_t at = hash(key);; ++at)
      if (Slot& slot = table[at & (table.size() - 1)]; slot.key == key || slot.first < 0)
        return slot;
  }

  void mark_cells(const RayBatch& batch, int count, int32_t* places, Run& run) {
    if (4 * run.bricks.size() + 2 * RayBatch::kSize > table_.size()) {
      table_.assign(4 * table_.size(), kEmpty);
      for (int brick = 0; brick < int(run.bricks.size()); ++brick)
        slot_of(run.bricks[brick].key, table_) = {run.bricks[brick].key, brick * kVoxels};
    }
    const std::span<Slot> table = table_;
    for (int i = 0; i < count; ++i) {
      // Nearly every ray finds its brick at the first try, and this loop is kept to that.
      for (Slot slot; i < count && (slot = table[hash(batch.brick[i]) & (table.size() - 1)]).key ==
                                       batch.brick[i];
           ++i)
        places[i] = slot.first + batch.voxel[i];
      if (i == count) break;
      Slot& slot = slot_of(batch.brick[i], table);
      if (slot.first < 0)
        slot = {batch.brick[i], int(run.bricks.size()) * kVoxels}, run.bricks.push_back({slot.key});
      places[i] = slot.first + batch.voxel[i];
    }
    cells_.resize(run.bricks.size() * kVoxels);
    for (int i = 0; i < count; ++i) cells_[places[i]] = 1;
  }

  int number_cells(Run& run) {
    int count = 0;
    uint16_t* cells = cells_.data();
    for (Run::Brick& brick : run.bricks) {
      for (int voxel = 0; voxel < kVoxels; voxel += 4) {
        uint64_t four;
        std::memcpy(&four, cells + voxel, sizeof four);
        brick.voxels |=
            four * 0x1000200040008000 >> 60 << voxel;  // their lowest bits, side by side
      }
      brick.first = count;
      for_bits(brick.voxels, [&](int voxel) { cells[voxel] = uint16_t(count++); });
      cells += kVoxels;
    }
    return count;
  }

  void add_points(int size, Sums* sums) const {
    const uint16_t* cells = cells_.data();
    const auto add = [&](int i) {
      const Quad given = offsets_[i];
      const Quad offset = SF_PICK(given, Quad{} + 1, 0, 1, 2, 7);
      const Quad scaled = given[3] * offset;
      const Quad products = scaled * SF_PICK(given, given, 1, 2, 0, 3);
      Sums& cell = sums[cells[places_[i]]];
      cell.first += scaled, cell.squares += scaled * offset;
      cell.products += SF_PICK(products, offset, 0, 1, 2, 7);
    };
    // Neighbours mostly share a cell, and would wait for each other.
    const int quarter = size / 4;
    for (int i = 0; i < quarter; ++i)
      add(i), add(i + quarter), add(i + 2 * quarter), add(i + 3 * quarter);
    for (int i = 4 * quarter; i < size; ++i) add(i);
  }

  void add_colors(const uint8_t* rgb, int size, Sums* sums) const {
    for (int i = 0; i < size; ++i, rgb += 3)
      sums[cells_[places_[i]]].color += Quad{float(rgb[0]), float(rgb[1]), float(rgb[2]), 1};
  }

  void add_votes(const Rays rays, int64_t begin, int size, Votes* votes) const {
    int64_t at = begin * rays.choices;
    for (int i = 0; i < size; ++i)
      for (int choice = 0; choice < rays.choices; ++choice, ++at)
        if (rays.labels[at] != 0 && rays.labels[at] < kMaxLabels)
          votes[cells_[places_[i]]].add(rays.labels[at],
                                        offsets_[i][3] * (rays.support ? rays.support[at] : 1));
  }

  std::vector<Slot> table_;
  std::vector<uint16_t> cells_;  // for each voxel of each brick: whether it has a cell, then which
  int32_t places_[kRun];         // each ray's in `cells_`
  Quad offsets_[kRun];
};

FrameCells::FrameCells() = default;
FrameCells::~FrameCells() = default;

Tally FrameCells::fill(const Rays& rays, const Sensor& sensor, Reach* reaches) {
  runs_.resize((rays.count + kRun - 1) / kRun);
  summers_.resize(omp_get_max_threads());
  parallel_for(runs_.size(), 1, [&](int64_t run) {
    auto& summer = summers_[omp_get_thread_num()];
    if (!summer) summer = std::make_unique_for_overwrite<Summer>();
    const int size = int(std::min<int64_t>(kRun, rays.count - run * kRun));
    summer->sum(rays, run * kRun, size, sensor, reaches, runs_[run]);
  });

  Tally tally;
  index_.clear(), bricks_.clear(), first_parts_.clear(), parts_.clear();
  for (int run = 0; run < int(runs_.size()); ++run) {
    Monitor::poll();
    for (int own = 0; own < int(runs_[run].bricks.size()); ++own) {
      const Run::Brick& part = runs_[run].bricks[own];
      const End end = End(part.key >> 30);
      if (end == kNowhere) {
        const int invalid =
            has(part.voxels, RayBatch::kInvalid) ? int(runs_[run].sums[part.first].products[3]) : 0;
        tally.invalid += invalid, tally.out_of_range += part.rays - invalid;
        continue;
      }
      (end == kSurface ? tally.used : end == kMover ? tally.moving : tally.sky) += part.rays;
      const Coord coord =
          Coord(part.key >> 20 & 1023, part.key >> 10 & 1023, part.key & 1023) - kKeyMiddle;
      const size_t brick = index_.add(indexed(end, coord));
      if (brick == bricks_.size())
        bricks_.push_back({end, coord, 0, 0}), first_parts_.push_back(-1);
      bricks_[brick].voxels |= part.voxels, bricks_[brick].rays += part.rays;
      parts_.push_back({run, own, std::exchange(first_parts_[brick], int(parts_.size()))});
    }
  }
  return tally;
}

void FrameCells::add_up(int brick, Totals& totals) const {
  Voxels started = 0;
  for (int part = first_parts_[brick]; part >= 0; part = parts_[part].next) {
    const Run& run = runs_[parts_[part].run];
    const Run::Brick& own = run.bricks[parts_[part].brick];
    const auto votes = [&](int cell) { return run.votes.empty() ? Votes{} : run.votes[cell]; };
    for_bits(own.voxels & ~started, [&](int voxel) {
      const int cell = own.first + rank(own.voxels, voxel);
      totals.sums[voxel] = run.sums[cell], totals.votes[voxel] = votes(cell);
    });
    for_bits(own.voxels & started, [&](int voxel) {
      const int cell = own.first + rank(own.voxels, voxel);
      const Sums& sums = run.sums[cell];
      Sums& total = totals.sums[voxel];
      total.first += sums.first, total.squares += sums.squares;
      total.products += sums.products, total.color += sums.color;
      totals.votes[voxel].add(votes(cell), 1);
    });
    started |= own.voxels;
  }
}

Voxels FrameCells::hit(const Coord& brick) const {
  const int index = index_.find(indexed(kSurface, brick));
  return index < 0 ? 0 : bricks_[index].voxels;
}

}  // namespace streetform
