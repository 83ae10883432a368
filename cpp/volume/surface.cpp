#include "volume/surface.h"

#include "common/parallel.h"
#include "volume/fitting.h"

namespace streetform {
namespace {

constexpr float kRadius = 3;           // voxels, of the falloff that weighs nearby measurements
constexpr float kLeastSupport = 0.3f;  // the weight of one frame's point about 1.1 voxels away

// The bricks of the volume that hold the solid, with the bricks around them to close it in.
Grid enclosing(const VolumeView& volume, const std::vector<Voxels>& solid) {
  CoordIndex bricks;
  for (size_t brick = 0; brick < solid.size(); ++brick)
    for (int i = 0; i < 27 && solid[brick]; ++i) bricks.add(volume.grid.coord(brick) + around(i));
  return Grid(bricks.coords());
}

// What the measurements near a vertex say of it.
struct Witnesses {
  float facing = 0, votes = 0, agreeing = 0, colored = 0;
  Vector3f color = Vector3f::Zero();

  Witnesses(const Measurements& measurements, const Coord& origin, const FittedVertex& vertex,
            int label) {
    for_nearby(measurements, origin, vertex.position,
               [&](const Measurement& cell, const Vector3f&, const Vector3f& mean) {
                 const float distance2 = (mean - vertex.position).squaredNorm();
                 const float weight = falloff(distance2, kRadius);
                 cell.votes.for_each([&](int voted, float count) {
                   votes += weight * count, agreeing += voted == label ? weight * count : 0;
                 });
                 if (cell.faces_away_from(vertex.normal)) return;
                 facing += weight * cell.frames;
                 const float sharp = weight * weight * weight;
                 color += sharp * cell.color, colored += sharp * cell.colored;
               });
  }

  // The label's share of the votes, with one imagined vote split evenly; where nothing voted,
  // how well the surface itself is supported. Both are a half without any measurement.
  float confidence() const {
    return votes > 0 ? (agreeing + 0.5f) / (votes + 1) : (facing + 0.5f) / (facing + 1);
  }
};

Coord lower_voxel(const Crossing& crossing) { return crossing.inner.min(crossing.outer); }

// Gives `surface` the tile's faces. Returns the boundary's vertex for each of the surface's.
std::vector<int> cut_to(const Window& tile, const Boundary& boundary, Surface& surface) {
  const auto lower = [&](int v) { return lower_voxel(boundary.vertices[v]); };
  std::vector<int> kept, renumbered(boundary.vertices.size(), -1);
  const auto keep = [&](int v) {
    if (renumbered[v] < 0) renumbered[v] = int(kept.size()), kept.push_back(v);
    return renumbered[v];
  };
  for (int v = 0; v < int(renumbered.size()); ++v)
    if (tile.holds(lower(v))) keep(v);
  surface.owned = int(kept.size());
  surface.faces.reserve(boundary.faces.size());
  for (const auto& [a, b, c] : boundary.faces)
    if (tile.holds(lower(a).min(lower(b)).min(lower(c))))
      surface.faces.push_back({keep(a), keep(b), keep(c)});
  return kept;
}

}  // namespace

Surface extract_surface(const VolumeView& volume, const Measurements& measurements,
                        std::span<const std::array<uint8_t, 3>> palette, std::optional<int> only,
                        const Window& tile) {
  const Grid& region = volume.grid;
  std::vector<Voxels> solid(region.size());
  parallel_for(region.size(), 1024, [&](int64_t brick) {
    const uint8_t* labels = volume.labels + brick * kVoxels;
    for (int voxel = 0; voxel < kVoxels; ++voxel)
      solid[brick] |= Voxels{only ? labels[voxel] == *only : labels[voxel] != 0} << voxel;
  });

  Boundary boundary;
  if (only) {
    const Grid grid = enclosing(volume, solid);
    std::vector<Voxels> enclosed(grid.size());
    for (int brick = 0; brick < region.size(); ++brick)
      if (solid[brick]) enclosed[grid.find(region.coord(brick))] = solid[brick];
    boundary = boundary_of(grid, enclosed);
  } else {
    boundary = boundary_of(region, solid);
  }

  std::vector<uint8_t> visible(boundary.vertices.size());
  parallel_for(visible.size(), 4096, [&](int v) {
    const int64_t outer = region.place(boundary.vertices[v].outer);
    visible[v] = outer >= 0 && volume.labels[outer] == 0;
  });
  const std::vector<FittedVertex> fitted = fit(boundary, visible, measurements);

  Surface surface;
  const std::vector<int> kept = cut_to(tile, boundary, surface);
  const size_t count = kept.size();
  surface.vertices.resize(count), surface.labels.resize(count), surface.observed.resize(count);
  surface.confidence.resize(count), surface.colors.resize(count), surface.edges.resize(count);
  parallel_for(count, 1024, [&](int v) {
    const Crossing& crossing = boundary.vertices[kept[v]];
    const Coord &inner = crossing.inner, lower = lower_voxel(crossing);
    const int axis = (crossing.outer.y() != inner.y()) + 2 * (crossing.outer.z() != inner.z());
    surface.edges[v] = {lower.x(), lower.y(), lower.z(), axis};
    const int64_t at = region.place(inner);
    const int label = surface.labels[v] = volume.labels[at];
    const Witnesses witnesses(measurements, inner, fitted[kept[v]], label);
    surface.vertices[v] = inner.cast<double>().matrix() + fitted[kept[v]].position.cast<double>();
    surface.observed[v] = visible[kept[v]] && witnesses.facing >= kLeastSupport;
    surface.confidence[v] = volume.shares[at] / 255.f * witnesses.confidence();
    surface.colors[v] = palette[label];
    for (int channel = 0; channel < 3 && surface.observed[v] && witnesses.colored > 0; ++channel)
      surface.colors[v][channel] =
          uint8_t(std::min(255.f, witnesses.color[channel] / witnesses.colored + 0.5f));
  });
  return surface;
}

}  // namespace streetform
