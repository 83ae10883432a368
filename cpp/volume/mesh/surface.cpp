#include "volume/mesh/surface.h"

#include <stdexcept>

#include "common/cloned.h"
#include "common/parallel.h"
#include "volume/mesh/fitting.h"

namespace streetform {
namespace {

constexpr float kLeastSupport = 0.3f;  // the weight of one frame's point about 1.1 voxels away

// The bricks that the mesh is made on. Those that only close a solid in have no rows.
struct Field {
  struct Rows {
    const uint8_t *labels = nullptr, *shares = nullptr;
  };
  Grid grid;
  std::vector<Rows> rows;
  std::vector<Voxels> solid;

  Field(std::span<const LabelledRows> volume, const Window& window, std::optional<int> only,
        int labels)
      : grid(bricks_of(volume, window, only)), rows(grid.size()), solid(grid.size()) {
    for (const LabelledRows& part : volume)
      parallel_for(part.bricks.size(), 2048, [&](int64_t row) {
        const int brick = window.holds_brick(part.bricks[row]) ? grid.find(part.bricks[row]) : -1;
        if (brick < 0) return;
        rows[brick] = {part.labels + row * kVoxels, part.shares + row * kVoxels};
        uint8_t highest = 0;
        for (int voxel = 0; voxel < kVoxels; ++voxel)
          highest = std::max(highest, rows[brick].labels[voxel]);
        if (highest >= labels)
          throw std::invalid_argument("the model is damaged: it has more labels than classes");
        solid[brick] =
            only ? labelled(rows[brick].labels, *only) : ~labelled(rows[brick].labels, 0);
      });
  }

  // The label and the share of a crossing's lower voxel, or of its higher; -1 outside the region.
  std::pair<int, int> at(int brick, const Crossing& crossing, bool higher) const {
    const int stride = higher * kStride[crossing.axis];
    const bool beyond = higher && has(layer(crossing.axis, kSide - 1), crossing.voxel);
    const auto [labels, shares] = rows[beyond ? grid.next(brick, crossing.axis) : brick];
    const int voxel = crossing.voxel + (beyond ? (1 - kSide) * stride : stride);
    return labels ? std::pair<int, int>(labels[voxel], shares[voxel]) : std::pair(-1, -1);
  }

 private:
  static Voxels labelled(const uint8_t* labels, int label) {
    uint8_t equal[kVoxels];
    for (int voxel = 0; voxel < kVoxels; ++voxel) equal[voxel] = labels[voxel] == uint8_t(label);
    return cloned::packed(equal);
  }

  static std::vector<Coord> bricks_of(std::span<const LabelledRows> volume, const Window& window,
                                      std::optional<int> only) {
    std::vector<Coord> bricks;
    CoordIndex enclosing;
    for (const LabelledRows& part : volume)
      for (size_t row = 0; row < part.bricks.size(); ++row) {
        if (!window.holds_brick(part.bricks[row])) continue;
        if (!only)
          bricks.push_back(part.bricks[row]);
        else if (labelled(part.labels + row * kVoxels, *only))
          for (int i = 0; i < 27; ++i) enclosing.add(part.bricks[row] + around(i));
      }
    return only ? enclosing.coords() : bricks;
  }
};

// The label's share of the votes, with one imagined vote split evenly; where nothing voted, how
// well the surface itself is supported. Both are a half without any measurement.
float backing(const Batch& heard, int lane) {
  return heard.votes[lane] > 0 ? (heard.agreeing[lane] + 0.5f) / (heard.votes[lane] + 1)
                               : (heard.facing[lane] + 0.5f) / (heard.facing[lane] + 1);
}

// Keeps the tile's own vertices and those that its faces borrow, and lists the shared ones.
void cut_to(const Window& tile, const Grid& grid, const Boundary& boundary, Surface& surface) {
  const auto shared = [&](int brick, int v, int number) {
    const Crossing& crossing = boundary.vertices[v];
    const Coord lower = kSide * grid.coord(brick) + offset_in_brick(crossing.voxel);
    return Surface::Shared{lower.x(), lower.y(), lower.z(), crossing.axis, number};
  };
  std::vector<int> numbers(boundary.vertices.size() - boundary.owned, -1);
  // Few corners are borrowed, so they are sought a block at a time.
  constexpr int64_t kBlock = 1024;
  const std::span corners(reinterpret_cast<const int32_t*>(surface.faces.data()),
                          numbers.empty() ? 0 : 3 * surface.faces.size());
  std::vector<uint8_t> borrows((corners.size() + kBlock - 1) / kBlock);
  const auto block_end = [&](int64_t block) {
    return std::min<int64_t>((block + 1) * kBlock, corners.size());
  };
  parallel_for(borrows.size(), 256, [&](int64_t block) {
    int32_t highest = 0;
    for (int64_t at = block * kBlock, end = block_end(block); at < end; ++at)
      highest = std::max(highest, corners[at]);
    borrows[block] = highest >= boundary.owned;
  });
  for (int64_t block = 0; block < std::ssize(borrows); ++block)
    for (int64_t at = block * kBlock; borrows[block] && at < block_end(block); ++at)
      if (corners[at] >= boundary.owned)
        surface.borrowing.push_back(at), numbers[corners[at] - boundary.owned] = 0;
  const auto for_columns = [&](auto visit) {
    visit(surface.vertices), visit(surface.ids), visit(surface.confidence);
    visit(surface.observed), visit(surface.class_colors);
    if (!surface.image_colors.empty()) visit(surface.image_colors);
  };
  int count = boundary.owned;
  for (const auto& [brick, begin, end] : boundary.patches) {
    const bool owned = begin < boundary.owned;
    if (owned && (kSide * grid.coord(brick).head<2>() != tile.low).all()) continue;
    for (int v = begin; v < end; ++v) {
      if (owned) {
        const Surface::Shared vertex = shared(brick, v, v);
        if (vertex[0] == tile.low.x() || vertex[1] == tile.low.y()) surface.lent.push_back(vertex);
      } else if (int& number = numbers[v - boundary.owned]; number == 0) {
        surface.borrowed.push_back(shared(brick, v, number = count++));
        for_columns([&](auto& column) { column[number] = column[v]; });
      }
    }
  }
  for_columns([&](auto& column) { column.resize(count); });
  for (const int64_t place : surface.borrowing) {
    int32_t& v = surface.faces[place / 3][place % 3];
    v = numbers[v - boundary.owned];
  }
}

}  // namespace

Surface extract_surface(std::span<const LabelledRows> volume, const MeasuredRows& measured,
                        const Style& style, std::optional<int> only, const Window& tile,
                        const Window& window) {
  const Field field(volume, window, only, int(style.ids.size()));
  Boundary boundary = boundary_of(field.grid, field.solid, tile);
  const auto for_vertices = [&](auto visit) {
    parallel_for(boundary.patches.size(), 256, [&](int patch) {
      const auto [brick, begin, end] = boundary.patches[patch];
      for (int v = begin; v < end; ++v) visit(brick, v, boundary.vertices[v]);
    });
  };

  Surface surface;
  const size_t count = boundary.vertices.size();
  Buffer<uint8_t> labels(count), visible(count);
  surface.ids.resize(count), surface.confidence.resize(count), surface.observed.resize(count);
  surface.class_colors.resize(count), surface.image_colors.resize(style.image_colors ? count : 0);
  for_vertices([&](int brick, int v, Crossing crossing) {
    const auto [label, share] = field.at(brick, crossing, crossing.inward);
    labels[v] = uint8_t(label);
    visible[v] = !only || field.at(brick, crossing, !crossing.inward).first == 0;
    surface.ids[v] = style.ids[label], surface.class_colors[v] = style.palette[label];
    surface.confidence[v] = share * (0.5f / 255), surface.observed[v] = false;
    if (style.image_colors) surface.image_colors[v] = style.palette[label];
  });
  const auto hear = [&](int first, int size, const Batch& heard) {
    for (int lane = 0, v = first; lane < size; ++lane, ++v) {
      surface.confidence[v] *= 2 * backing(heard, lane);
      surface.observed[v] = visible[v] & (heard.facing[lane] >= kLeastSupport);
      if (!style.image_colors || !surface.observed[v] || heard.colored[lane] <= 0) continue;
      for (int k = 0; k < 3; ++k)
        surface.image_colors[v][k] =
            uint8_t(std::min(255.f, heard.color[k][lane] / heard.colored[lane] + 0.5f));
    }
  };
  const Buffer<Quad> moves = fit(boundary, Samples(field.grid, measured), labels, visible, hear);

  surface.vertices.resize(count);
  for_vertices([&](int brick, int v, Crossing crossing) {
    const Coord corner = kSide * field.grid.coord(brick);
    const Quad position = start_of(crossing) + moves[v];
    const Eigen::Vector4d voxels(double(corner.x()) + position[0], double(corner.y()) + position[1],
                                 double(corner.z()) + position[2], 1);
    surface.vertices[v] = style.world_from_voxels * voxels;
  });
  surface.faces = std::move(boundary.faces);
  cut_to(tile, field.grid, boundary, surface);
  return surface;
}

}  // namespace streetform
