// The simplified mesh that reports show.
#include "volume/mesh/clusters.h"

#include "bindings/common.h"

namespace streetform {
namespace {

void add(Clusters& clusters, const Array<double>& vertices, const Array<uint8_t>& groups,
         const std::optional<Array<uint8_t>>& colors, const Array<int32_t>& faces) {
  const auto points = rows_of<Clusters::Point>(vertices);
  require_shape(groups, {vertices.shape(0)});
  if (colors) require_shape(*colors, {vertices.shape(0), 3});
  const Clusters::Piece piece{
      points,
      {groups.data(), points.size()},
      colors ? rows_of<Clusters::Color>(*colors) : std::span<const Clusters::Color>(),
      rows_of<Clusters::Face>(faces)};
  const py::gil_scoped_release unlocked;
  clusters.add(piece);
}

py::tuple result(const Clusters& clusters) {
  auto [vertices, colors, faces, groups] = clusters.result();
  return py::make_tuple(
      to_array<double>(std::move(vertices), 3), to_array<uint8_t>(std::move(colors), 3),
      to_array<int32_t>(std::move(faces), 3), to_array<uint8_t>(std::move(groups), 1));
}

}  // namespace

void bind_clusters(py::module_& module) {
  py::class_<Clusters>(module, "Clusters")
      .def(py::init<std::array<Clusters::Point, 3>, double, std::array<bool, Clusters::kGroups>>())
      .def("add", add)
      .def("coarsen", &Clusters::coarsen)
      .def("result", result)
      .def_property_readonly("side", &Clusters::side)
      .def_property_readonly("size", &Clusters::size)
      .def_property_readonly("areas", &Clusters::areas);
}

}  // namespace streetform
