// From frames to a labelled volume, and from that to a mesh.
#include "bindings/prior.h"
#include "volume/labelling.h"
#include "volume/mesh/surface.h"

namespace streetform {
namespace {

using Corners = std::array<int, 4>;  // a window's low x and y, then its high ones

Window window_of(const Corners& c) { return {{c[0], c[1]}, {c[2], c[3]}}; }

py::dict add(Evidence& evidence, const Array<float>& points,
             const std::optional<Array<double>>& intrinsics, const Array<uint8_t>& labels,
             const std::optional<Array<float>>& support,
             const std::optional<Array<uint8_t>>& colors,
             const std::optional<Array<float>>& confidence, const Array<double>& pose) {
  require_shape(points, {-1, intrinsics ? -1 : 3});
  const py::ssize_t count = intrinsics ? points.size() : points.shape(0);
  std::optional<Pinhole> camera;
  if (intrinsics) {
    require_shape(*intrinsics, {3, 3});
    if (count > 1 << 30) throw std::invalid_argument("a depth image has over a billion pixels");
    camera = {int(points.shape(1)), int(points.shape(0)),
              Eigen::Matrix3d::Map(intrinsics->data()).transpose()};
  }
  require_shape(labels, {count, std::max<py::ssize_t>(labels.shape(1), 1)});
  if (support) require_shape(*support, {count, labels.shape(1)});
  if (colors) require_shape(*colors, {count, 3});
  if (confidence) require_shape(*confidence, {count});
  require_shape(pose, {4, 4});
  const Rays rays{count,
                  points.data(),
                  camera,
                  int(labels.shape(1)),
                  labels.data(),
                  support ? support->data() : nullptr,
                  colors ? colors->data() : nullptr,
                  confidence ? confidence->data() : nullptr};
  const Eigen::Matrix4d grid_from_sensor = Eigen::Matrix4d::Map(pose.data()).transpose();
  const Tally tally = released(py::none(), [&] { return evidence.add(rays, grid_from_sensor); });
  using namespace py::literals;
  return py::dict("invalid"_a = tally.invalid, "out_of_range"_a = tally.out_of_range,
                  "moving"_a = tally.moving, "sky"_a = tally.sky, "used"_a = tally.used);
}

void merge(Evidence& evidence, const Array<int32_t>& voxels, const Array<float>& values,
           const Array<int32_t>& bricks, const Array<uint16_t>& passes) {
  require_shape(values, {voxels.shape(0), -1});
  require_shape(passes, {bricks.shape(0), -1});
  const auto where = rows_of<Coord>(voxels), crossed = rows_of<Coord>(bricks);
  const auto what = rows_of<Measurement>(values);
  const auto counts = rows_of<FreeSpace::Counts>(passes);
  released(py::none(), [&] {
    evidence.add(where, what.data());
    for (size_t i = 0; i < crossed.size(); ++i) evidence.add(crossed[i], counts[i]);
  });
}

py::tuple evidence_arrays(const Evidence& evidence) {
  std::vector<Coord> voxels;
  std::vector<Measurement> values;
  std::vector<Coord> bricks = evidence.free_space().bricks();
  std::vector<FreeSpace::Counts> passes;
  released(py::none(), [&] {
    voxels.reserve(evidence.measurements().size()), values.reserve(voxels.capacity());
    evidence.measurements().for_each([&](const Coord& voxel, const Measurement& value) {
      voxels.push_back(voxel), values.push_back(value);
    });
    // The order in which they were first crossed depends on the thread count.
    std::ranges::sort(bricks, [](const Coord& a, const Coord& b) { return lexicographic(a, b); });
    passes.reserve(bricks.size());
    for (const Coord& brick : bricks) passes.push_back(*evidence.free_space().find(brick));
  });
  return py::make_tuple(to_array<int32_t>(std::move(voxels), 3),
                        to_array<float>(std::move(values), kMeasurementFloats),
                        to_array<int32_t>(std::move(bricks), 3),
                        to_array<uint16_t>(std::move(passes), kVoxels));
}

double energy(const Evidence& evidence, const Region& region, const PriorArrays& table,
              const Array<uint8_t>& labels) {
  return energy_of(evidence, region, to_prior(table), {labels.data(), size_t(labels.size())});
}

py::tuple label(const Evidence& evidence, const Region& region, const PriorArrays& table,
                const Array<int32_t>& settled_bricks, const Array<uint8_t>& settled_labels,
                const py::object& progress) {
  const Prior prior = to_prior(table);
  Settled settled{{}, settled_labels.data()};
  for (const Coord& brick : rows_of<Coord>(settled_bricks)) settled.bricks.add(brick);
  require_shape(settled_labels, {settled.bricks.size(), kVoxels});
  if (std::any_of(settled.labels, settled.labels + settled_labels.size(),
                  [&](int label) { return label >= prior.labels(); }))
    throw std::invalid_argument("a stored tile has more labels than there are classes");
  Labelling result =
      released(progress, [&] { return label_region(evidence, region, prior, settled); });
  return py::make_tuple(to_array<int32_t>(std::move(result.bricks), 3),
                        to_array<uint8_t>(std::move(result.labels), kVoxels),
                        to_array<uint8_t>(std::move(result.shares), kVoxels),
                        to_array<uint8_t>(std::move(result.observed), kVoxels),
                        to_array<double>(std::move(result.convergence), 2));
}

using LabelledArrays = std::tuple<Array<int32_t>, Array<uint8_t>, Array<uint8_t>>;

py::tuple surface(const std::vector<LabelledArrays>& parts, const Array<int32_t>& voxels,
                  const Array<float>& values, const Array<double>& world_from_voxels,
                  const Array<int32_t>& ids, const Array<uint8_t>& palette, bool image_colors,
                  std::optional<int> only, const Corners& tile, const Corners& window,
                  const py::object& progress) {
  std::vector<LabelledRows> volume;
  for (const auto& [bricks, labels, shares] : parts) {
    require_shape(labels, {bricks.shape(0), kVoxels});
    require_shape(shares, {bricks.shape(0), kVoxels});
    volume.push_back({rows_of<Coord>(bricks), labels.data(), shares.data()});
  }
  require_shape(values, {voxels.shape(0), -1});
  require_shape(world_from_voxels, {3, 4});
  require_shape(ids, {palette.shape(0)});
  const MeasuredRows measured{rows_of<Coord>(voxels), rows_of<Measurement>(values).data()};
  const Style style{Eigen::Matrix<double, 4, 3>::Map(world_from_voxels.data()).transpose(),
                    {ids.data(), size_t(ids.size())},
                    rows_of<Color>(palette),
                    image_colors};
  Surface mesh = released(progress, [&] {
    return extract_surface(volume, measured, style, only, window_of(tile), window_of(window));
  });
  return py::make_tuple(
      to_array<double>(std::move(mesh.vertices), 3), to_array<int32_t>(std::move(mesh.faces), 3),
      to_array<int32_t>(std::move(mesh.ids), 1), to_array<float>(std::move(mesh.confidence), 1),
      to_array<bool>(std::move(mesh.observed), 1),
      to_array<uint8_t>(std::move(mesh.class_colors), 3),
      to_array<uint8_t>(std::move(mesh.image_colors), 3),
      to_array<int32_t>(std::move(mesh.lent), 5), to_array<int32_t>(std::move(mesh.borrowed), 5),
      to_array<int64_t>(std::move(mesh.borrowing), 1));
}

// Each voxel's place in the volume's flattened arrays, or -1.
Array<int64_t> locate(const Grid& grid, const Array<int32_t>& voxels) {
  const auto where = rows_of<Coord>(voxels);
  std::vector<int64_t> places(where.size());
  released(py::none(), [&] {
    parallel_for(where.size(), 4096, [&](int64_t i) { places[i] = grid.place(where[i]); });
  });
  return to_array<int64_t>(std::move(places), 1);
}

Grid grid_of(const Array<int32_t>& bricks) {
  const auto coords = rows_of<Coord>(bricks);
  if (std::ranges::adjacent_find(coords, std::not_fn(lexicographic)) != coords.end())
    throw std::invalid_argument("the volume's bricks are out of order");
  return released(py::none(), [&] { return Grid({coords.begin(), coords.end()}); });
}

}  // namespace

void bind_reconstruction(py::module_& module) {
  module.attr("BRICK_SIDE") = kSide, module.attr("MAX_LABELS") = kMaxLabels;
  module.attr("MOVING") = kMoving, module.attr("SKY") = kSky;
  module.attr("LONGEST_RAY") = kLongestRay;
  module.attr("MEASUREMENT_FLOATS") = kMeasurementFloats;
  py::class_<Region>(module, "Region").def("voxels", [](const Region& self, const Corners& within) {
    return kVoxels * self.brick_count(window_of(within));
  });
  py::class_<Evidence>(module, "Evidence")
      .def(py::init<double>())
      .def_property_readonly("bytes", &Evidence::bytes)
      .def("add", add)
      .def("merge", merge)
      .def("arrays", evidence_arrays)
      .def("energy", energy)
      .def("region",
           [](const Evidence& self, const Corners& window) {
             return released(py::none(),
                             [&] { return Region(self.measurements(), window_of(window)); });
           })
      .def("label", label);
  py::class_<Grid>(module, "Grid").def(py::init(&grid_of)).def("locate", locate);
  module.def("surface", surface);
}

}  // namespace streetform
