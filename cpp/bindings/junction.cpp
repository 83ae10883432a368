// The posterior over junction layouts, and what it is made of.
#include "bindings/layout_rows.h"
#include "junction/gradient.h"

PYBIND11_MAKE_OPAQUE(streetform::junction::Weights)

namespace streetform {
namespace {

using namespace junction;

// `points` is (groups, points, 4): x, y and a unit direction.
Traffic to_traffic(const Array<float>& points, const Eigen::ArrayXf& counts) {
  require_shape(points, {counts.size(), -1, 4});
  return {{reinterpret_cast<const Traffic::Point*>(points.data()), size_t(points.size() / 4)},
          counts};
}

Scene make_scene(const decltype(OccupancyGrid::cells)& cells,
                 const Eigen::Matrix<float, 2, 3>& position, const Array<float>& flow,
                 const Eigen::ArrayXf& flow_counts, const Array<float>& tracks,
                 const Eigen::ArrayXf& track_counts, bool has_observer, double spread) {
  const Traffic of_flow = to_traffic(flow, flow_counts),
                of_tracks = to_traffic(tracks, track_counts);
  return released(py::none(), [&] {
    return Scene({cells, position}, of_flow, of_tracks, has_observer, spread);
  });
}

// Each block is (members, columns, rows).
Weights to_weights(const py::dict& blocks) {
  Weights weights(py::len(blocks["side"]));
  if (weights.empty() || weights.size() > kMostMembers)
    throw std::invalid_argument("needs 1 to 3 members");
  for (size_t m = 0; m < weights.size(); ++m)
    Member::for_blocks(weights[m], [&](const char* name, auto& block) {
      const auto given = blocks[name].cast<Array<float>>();
      require_shape(given, {py::ssize_t(weights.size()), block.cols(), block.rows()});
      std::copy_n(given.data(m), block.size(), block.data());
    });
  return weights;
}

py::dict to_blocks(const Weights& weights) {
  py::dict blocks;
  for (size_t m = 0; m < weights.size(); ++m)
    Member::for_blocks(weights[m], [&](const char* name, const auto& block) {
      if (m == 0)
        blocks[name] = Array<float>({py::ssize_t(weights.size()), block.cols(), block.rows()});
      std::copy_n(block.data(), block.size(), blocks[name].cast<Array<float>>().mutable_data(m));
    });
  return blocks;
}

// (from, to, group), by the lane parameters of one kind of traffic.
template <LogLaneParameters Member::* Kind>
Array<float> lane_odds(const Weights& weights, const LayoutRow& row, const Array<float>& points,
                       const Eigen::ArrayXf& counts) {
  const PlainLayout layout(to_layout(row));
  const Traffic traffic = to_traffic(points, counts);
  const TrafficLikelihood likelihood(traffic, mean_of(weights, Kind));
  const int k = layout.count, size = traffic.size();
  Array<float> odds({k, k, size});
  for (int lane = 0; lane < k * k; ++lane)
    Eigen::ArrayXf::Map(odds.mutable_data() + lane * size, size) =
        lane / k == lane % k ? Eigen::ArrayXf::Zero(size)
                             : likelihood.odds(layout, lane / k, lane % k);
  return odds;
}

// (from, to, point, 2)
Array<float> lane_curves(const Weights& weights, const LayoutRow& row, float length, int points) {
  const PlainLayout layout(to_layout(row));
  const LaneParameters parameters = from_logs(mean_of(weights, &Member::tracks));
  const int k = layout.count;
  Array<float> curves({k, k, points, 2});
  for (int from = 0; from < k; ++from)
    for (int to = 0; to < k; ++to)
      Eigen::Matrix2Xf::Map(curves.mutable_data(from, to), 2, points) =
          curve_of(lane_between(layout, from, to, parameters), length, points).colwise() +
          Eigen::Vector2f(layout.x, layout.y);
  return curves;
}

}  // namespace

void bind_junction(py::module_ module) {
  module.attr("WINDOW") = kWindow;
  module.attr("MEMBERS") = kMostMembers;
  module.def("zero_weights", [](size_t members) { return to_blocks(zero_weights(members)); });
  py::class_<Scene>(module, "Scene").def(py::init(&make_scene));
  py::class_<Weights>(module, "Weights")
      .def(py::init(&to_weights))
      .def("flow_odds", lane_odds<&Member::flow>)
      .def("track_odds", lane_odds<&Member::tracks>)
      .def("lane_curves", lane_curves);
  py::class_<junction::Prior>(module, "Prior")
      .def(py::init([](std::vector<double> counts, std::vector<sampling::Mixture> angles,
                       double log_width, double shared, double own) {
        return junction::Prior{std::move(counts), std::move(angles), log_width, shared, own};
      }));
  py::class_<Posterior>(module, "Posterior")
      .def(py::init<const Scene&, const junction::Prior&, const Weights&>(), py::keep_alive<1, 2>(),
           py::keep_alive<1, 3>(), py::keep_alive<1, 4>())
      .def("density",
           [](const Posterior& self, const LayoutRow& row) {
             State state{to_layout(row)};
             const sampling::Density density = self(state);
             return std::pair(density.log_prior, density.log_likelihood);
           })
      .def("contrast",
           [](const Posterior& self, const LayoutRow& truth, const LayoutRows& samples) {
             const Layout layout = to_layout(truth);
             const std::vector<Layout> others = to_layouts(samples);
             return to_blocks(released(py::none(), [&] { return contrast(self, layout, others); }));
           });
  bind_chains(module), bind_moves(module);
}

}  // namespace streetform
