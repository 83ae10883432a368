#include <deque>

#include "common/parallel.h"
#include "volume/crossed.h"

namespace streetform {
namespace {

// A bit per voxel, in blocks of 4 x 4 x 4 bricks, so that a ray seldom needs the hash table.
class Marks {
 public:
  using Block = std::array<Voxels, kVoxels>;

  const CoordIndex& index() const { return index_; }
  Block& block(int index) { return blocks_[index]; }
  Block& block(const Coord& coord) {
    const size_t index = index_.add(coord);
    return index < blocks_.size() ? blocks_[index] : blocks_.emplace_back();
  }

  // Marks the voxel that the ray is in at each voxel-centre plane of its main axis. Unlike an
  // exact traversal, that spares the voxels of which it only cuts a corner.
  void mark(const Vector3f& start, const Vector3f& end) {
    int axis;
    const float length = (end - start).cwiseAbs().maxCoeff(&axis);
    if (length < 1) return;
    const Vector3f step = (end - start) / length;
    const float lead = step[axis] * (0.5f - start[axis]), first = lead - std::floor(lead);
    using Fixed = Eigen::Array<int64_t, 3, 1>;  // with 24 binary places
    const Fixed stride = (step * 0x1p24f).array().cast<int64_t>();
    const Fixed at = ((start + first * step) * 0x1p24f).array().cast<int64_t>();
    int64_t x = at.x(), y = at.y(), z = at.z();
    for (int left = int(length - first) + 1; left > 0;) {
      const int64_t x0 = x, y0 = y, z0 = z;
      Block& bits = recent_block(int(x >> 28), int(y >> 28), int(z >> 28));
      do {
        bits[(x >> 22 & 48) | (y >> 24 & 12) | (z >> 26 & 3)] |=
            bit(int((x >> 20 & 48) | (y >> 22 & 12) | (z >> 24 & 3)));
        x += stride.x(), y += stride.y(), z += stride.z();
      } while (--left > 0 && ((x ^ x0) | (y ^ y0) | (z ^ z0)) >> 28 == 0);
    }
  }

 private:
  // Neighbouring rays cross the same blocks, so a small cache spares most probes.
  Block& recent_block(int x, int y, int z) {
    Recent& recent = recent_[(x & 7) << 5 | (y & 7) << 2 | (z & 3)];
    if (!recent.block || ((recent.x ^ x) | (recent.y ^ y) | (recent.z ^ z)))
      recent = {x, y, z, &block(Coord(x, y, z))};
    return *recent.block;
  }

  struct Recent {
    int x, y, z;
    Block* block;
  };
  Recent recent_[256] = {};
  CoordIndex index_;
  std::deque<Block> blocks_;
};

}  // namespace

Crossed crossed_by_rays(const Vector3f& start, std::span<const Vector3f> ends) {
  std::vector<Marks> per_thread(omp_get_max_threads());
  parallel_for(ends.size(), 512,
               [&](int64_t ray) { per_thread[omp_get_thread_num()].mark(start, ends[ray]); });
  Marks& all = per_thread.front();
  for (size_t thread = 1; thread < per_thread.size(); ++thread)
    for (int index = 0; index < per_thread[thread].index().size(); ++index) {
      Marks::Block& into = all.block(per_thread[thread].index()[index]);
      for (int brick = 0; brick < kVoxels; ++brick)
        into[brick] |= per_thread[thread].block(index)[brick];
    }
  Crossed crossed;
  for (int index = 0; index < all.index().size(); ++index) {
    Monitor::poll();
    for (int brick = 0; brick < kVoxels; ++brick)
      if (const Voxels voxels = all.block(index)[brick])
        crossed.emplace_back(kSide * all.index()[index] + offset_in_brick(brick), voxels);
  }
  return crossed;
}

}  // namespace streetform
