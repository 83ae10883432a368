// The labelled mesh of a solved volume.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "volume/measurement.h"
#include "volume/window.h"

namespace streetform {

// The arrays of a Labelling, wherever they are kept.
struct VolumeView {
  const Grid& grid;
  const uint8_t *labels, *shares;
};

// One tile's part of a mesh. A vertex lies on the edge between two voxels, and belongs to the tile
// of the lower. A face belongs to the tile of the lowest coordinates among those of its vertices.
// So it may borrow vertices from the tiles after it in x and y, and these come last.
struct Surface {
  int owned = 0;
  std::vector<std::array<int32_t, 4>> edges;  // each vertex's lower voxel, and the axis
  std::vector<Eigen::Vector3d> vertices;      // in voxels
  std::vector<std::array<int32_t, 3>> faces;
  std::vector<uint8_t> labels, observed;
  std::vector<float> confidence;
  std::vector<std::array<uint8_t, 3>> colors;  // from the images, else the label's
};

// The surface between free space and all solids, open at the region's cut faces; or, given a
// label, the closed surface of that label alone. `palette` has a colour per label.
Surface extract_surface(const VolumeView& volume, const Measurements& measurements,
                        std::span<const std::array<uint8_t, 3>> palette, std::optional<int> only,
                        const Window& tile);

}  // namespace streetform
