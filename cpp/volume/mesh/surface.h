// The labelled mesh of a solved volume.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "volume/mesh/samples.h"
#include "volume/window.h"

namespace streetform {

using Color = std::array<uint8_t, 3>;

// Rows of a stored tile; see Labelling.
struct LabelledRows {
  std::span<const Coord> bricks;
  const uint8_t *labels, *shares;
};

// How a mesh is to look from outside.
struct Style {
  Eigen::Matrix<double, 3, 4> world_from_voxels;
  std::span<const int32_t> ids;  // for each label
  std::span<const Color> palette;
  bool image_colors;
};

// One tile's part of a mesh. A vertex lies on the edge between two voxels, and belongs to the tile
// of the lower. The faces may borrow vertices from the tiles after it in x and y; these come last.
struct Surface {
  Buffer<Eigen::Vector3d> vertices;
  Buffer<std::array<int32_t, 3>> faces;
  Buffer<int32_t> ids;
  Buffer<float> confidence;
  Buffer<uint8_t> observed;
  Buffer<Color> class_colors, image_colors;

  // A vertex that two tiles may share: its lower voxel, its axis and its number here.
  using Shared = std::array<int32_t, 5>;
  std::vector<Shared> lent, borrowed;
  std::vector<int64_t> borrowing;  // the places of the borrowed in the flattened `faces`
};

// The surface between free space and all solids, open at the region's cut faces; or, given a
// label, the closed surface of that label alone. Only the bricks in `window` are read.
Surface extract_surface(std::span<const LabelledRows> volume, const MeasuredRows& measured,
                        const Style& style, std::optional<int> only, const Window& tile,
                        const Window& window);

}  // namespace streetform
