#include "volume/frame_cells.h"

#include "common/parallel.h"

namespace streetform {
namespace {

using Eigen::Array4f;

constexpr int kRun = 16384;  // rays that one thread sums at a time
constexpr float kLeastConfidence = 1e-4f;

// A kind and a voxel, with 16 bits for each coordinate. It is never zero.
using Key = uint64_t;

Key key_of(FrameCell::Kind kind, const Eigen::Array4i& voxel) {
  return Key(kind + 1) << 48 | Key(uint16_t(voxel[0])) << 32 | Key(uint16_t(voxel[1])) << 16 |
         uint16_t(voxel[2]);
}

// A cell's sums, in vectors of one register each.
struct Sums {
  Array4f first = Array4f::Zero();     // x, y, z, weight
  Array4f squares = Array4f::Zero();   // xx, yy, zz
  Array4f products = Array4f::Zero();  // xy, yz, zx
  Array4f color = Array4f::Zero();     // r, g, b, the number of points
  Votes votes;

  void add(const Sums& other) {
    first += other.first, squares += other.squares;
    products += other.products, color += other.color;
    other.votes.for_each([&](int label, float weight) { votes.add(label, weight); });
  }
};

class alignas(64) Cells {
 public:
  std::vector<Key> keys;
  std::vector<Sums> sums;

  // Makes room for `most` cells, in the memory that it has if that is enough.
  void reset(size_t most) {
    table_.assign(std::bit_ceil(2 * most + 2), 0);
    keys.clear(), keys.reserve(most);
    sums.clear(), sums.reserve(most);
  }

  Sums& at(Key key) {
    for (size_t slot = key * 0x9e3779b97f4a7c15 >> 32;; ++slot) {
      uint32_t& number = table_[slot & (table_.size() - 1)];
      if (number == 0) {
        keys.push_back(key), number = uint32_t(keys.size());
        return sums.emplace_back();
      }
      if (keys[number - 1] == key) return sums[number - 1];
    }
  }

 private:
  std::vector<uint32_t> table_;  // places in `keys`, from 1
};

void add_run(const Rays rays, int64_t begin, int64_t end, const Vector3f& sensor,
             const Matrix3f& turn, Cells& cells, Tally& tally) {
  const auto padded = [](const Vector3f& v) { return Array4f(v.x(), v.y(), v.z(), 0); };
  const Array4f start = padded(sensor),
                axes[] = {padded(turn.col(0)), padded(turn.col(1)), padded(turn.col(2))};
  for (int64_t ray = begin; ray < end; ++ray) {
    const float* point = rays.points + 3 * ray;
    const Array4f along = point[0] * axes[0] + point[1] * axes[1] + point[2] * axes[2];
    const float length2 = along.square().sum();
    const uint8_t role = rays.labels[ray * rays.choices];
    const float confidence = rays.confidence && role != kSky ? rays.confidence[ray] : 1;
    if (!(length2 > 0 && length2 < INFINITY && confidence >= kLeastConfidence)) {
      ++tally.invalid;
    } else if (role == kSky) {
      const Array4f far = along * (kSkyVoxels / std::sqrt(length2));
      ++tally.sky, cells.at(key_of(FrameCell::kDirection, far.floor().cast<int>()));
    } else if (length2 > kLongestRay * kLongestRay) {
      ++tally.out_of_range;
    } else {
      ++(role == kMoving ? tally.moving : tally.used);
      const Array4f position = start + along, corner = position.floor(), offset = position - corner;
      const auto kind = role == kMoving ? FrameCell::kMover : FrameCell::kSurface;
      Sums& sums = cells.at(key_of(kind, corner.cast<int>()));
      const Array4f scaled = confidence * (offset + Array4f(0, 0, 0, 1));
      sums.first += scaled, sums.squares += scaled * offset;
      sums.products += scaled * Array4f(offset[1], offset[2], offset[0], 0);
      const uint8_t* rgb = rays.colors ? rays.colors + 3 * ray : nullptr;
      sums.color += rgb ? Array4f(rgb[0], rgb[1], rgb[2], 1) : Array4f(0, 0, 0, 1);
      for (int64_t i = ray * rays.choices; i < (ray + 1) * rays.choices; ++i)
        if (rays.labels[i] != 0 && rays.labels[i] < kMaxLabels)
          sums.votes.add(rays.labels[i], rays.support ? confidence * rays.support[i] : confidence);
    }
  }
}

}  // namespace

std::vector<FrameCell> cells_of(const Rays& rays, const Vector3f& sensor, const Matrix3f& turn,
                                Tally& tally) {
  struct Run {
    std::vector<Key> keys;
    std::vector<Sums> sums;
    Tally tally;
  };
  std::vector<Run> runs((rays.count + kRun - 1) / kRun);
  std::vector<Cells> per_thread(omp_get_max_threads());
  parallel_for(runs.size(), 1, [&](int64_t run) {
    const int64_t begin = run * kRun, end = std::min(begin + kRun, rays.count);
    Cells& cells = per_thread[omp_get_thread_num()];
    cells.reset(end - begin);
    Tally own;
    add_run(rays, begin, end, sensor, turn, cells, own);
    runs[run] = {cells.keys, cells.sums, own};  // copies, without the room to spare
  });

  size_t most = 0;
  for (const Run& run : runs) most += run.keys.size();
  Cells& all = per_thread.front();
  all.reset(most);
  for (const auto& [keys, sums, own] : runs) {
    Monitor::poll();
    for (size_t i = 0; i < keys.size(); ++i) all.at(keys[i]).add(sums[i]);
    tally.invalid += own.invalid, tally.out_of_range += own.out_of_range;
    tally.moving += own.moving, tally.sky += own.sky, tally.used += own.used;
  }

  std::vector<FrameCell> cells;
  cells.reserve(all.keys.size());
  for (size_t i = 0; i < all.keys.size(); ++i) {
    const Key key = all.keys[i];
    const auto& [first, squares, products, color, votes] = all.sums[i];
    const Moments points{first[3], first.head<3>(), squares.head<3>(), products.head<3>()};
    cells.push_back(
        {FrameCell::Kind((key >> 48) - 1),
         {int16_t(key >> 32), int16_t(key >> 16), int16_t(key)},
         {color[3], points, Vector3f::Zero(), color.head<3>(), rays.colors ? color[3] : 0, votes}});
  }
  return cells;
}

}  // namespace streetform
