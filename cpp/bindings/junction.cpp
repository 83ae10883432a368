// Junction layouts. A layout is a row: the arm count, x, y, then a heading and a width per arm.
#include <pybind11/eigen.h>

#include "bindings/common.h"
#include "junction/inference.h"
#include "junction/moves.h"

PYBIND11_MAKE_OPAQUE(streetform::junction::Weights)

namespace streetform {
namespace {

using namespace junction;

constexpr int kRow = 3 + 2 * kMostArms;
using LayoutRow = Eigen::Matrix<double, 1, kRow>;
using LayoutRows = Eigen::Matrix<double, Eigen::Dynamic, kRow, Eigen::RowMajor>;

Layout to_layout(const LayoutRow& row) {
  if (!(row[0] >= kFewestArms && row[0] <= kMostArms))
    throw std::invalid_argument("needs 2 to 6 arms");
  Layout layout{{row[1], row[2]}, int(row[0]), {}};
  for (int i = 0; i < layout.count; ++i) layout.arms[i] = {row[3 + 2 * i], row[4 + 2 * i]};
  return layout;
}

LayoutRow to_row(const Layout& layout) {
  LayoutRow row = LayoutRow::Constant(NAN);
  row.head<3>() << layout.count, layout.center.transpose();
  for (int i = 0; i < layout.count; ++i)
    row.segment<2>(3 + 2 * i) << layout.arms[i].heading, layout.arms[i].width;
  return row;
}

LayoutRows to_rows(const std::vector<Layout>& layouts) {
  LayoutRows rows(layouts.size(), kRow);
  for (size_t i = 0; i < layouts.size(); ++i) rows.row(i) = to_row(layouts[i]);
  return rows;
}

// `points` is (groups, points, 4): x, y and a unit direction.
Traffic to_traffic(const Array<float>& points, const Eigen::ArrayXf& counts) {
  require_shape(points, {counts.size(), -1, 4});
  const auto values = points.unchecked<3>();
  const int rows =
      int(counts.size() + Traffic::kPadding - 1) / Traffic::kPadding * Traffic::kPadding;
  const Traffic::Columns zero = Traffic::Columns::Zero(rows, points.shape(1));
  Traffic t{zero, zero, zero, zero, counts, Eigen::ArrayXf::Zero(counts.size())};
  for (int i = 0; i < t.size(); ++i)
    for (int j = 0; j < zero.cols(); ++j) {
      t.x(i, j) = values(i, j, 0), t.y(i, j) = values(i, j, 1);
      t.dx(i, j) = values(i, j, 2), t.dy(i, j) = values(i, j, 3);
      if (j > 0) t.lengths[i] += std::hypot(t.x(i, j) - t.x(i, j - 1), t.y(i, j) - t.y(i, j - 1));
    }
  return t;
}

Scene make_scene(const decltype(OccupancyGrid::cells)& cells,
                 const Eigen::Matrix<float, 2, 3>& position, const Array<float>& flow,
                 const Eigen::ArrayXf& flow_counts, const Array<float>& tracks,
                 const Eigen::ArrayXf& track_counts, bool has_observer, double spread) {
  Scene scene{{},
              to_traffic(flow, flow_counts),
              to_traffic(tracks, track_counts),
              cells.size() > 0,
              has_observer,
              spread};
  const Traffic& t = scene.flow;
  std::vector<FlowBin> bins;
  for (int i = 0; i < t.size(); ++i)
    bins.push_back({{t.x(i, 0), t.y(i, 0)}, {t.dx(i, 0), t.dy(i, 0)}, t.counts[i]});
  if (scene.has_grid || !bins.empty())
    released(py::none(), [&] { scene.corridors.emplace(OccupancyGrid{cells, position}, bins); });
  return scene;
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

py::dict tallies_of(const Samples& self) {
  py::dict tallies;
  for (size_t i = 0; i < self.tallies.moves.size(); ++i)
    tallies[py::str(self.tallies.moves[i])] =
        std::pair(self.tallies.by_move[i].proposed, self.tallies.by_move[i].accepted);
  return tallies;
}

// (from, to, group), by the lane parameters of one kind of traffic.
template <LogLaneParameters Member::* Kind>
Array<float> lane_odds(const Weights& weights, const LayoutRow& row, const Array<float>& points,
                       const Eigen::ArrayXf& counts) {
  const Layout layout = to_layout(row);
  const Traffic traffic = to_traffic(points, counts);
  const TrafficLikelihood likelihood(traffic, mean_of(weights, Kind));
  const int k = layout.count, size = traffic.size();
  Array<float> odds({k, k, size});
  for (int lane = 0; lane < k * k; ++lane) {
    const int from = lane / k, to = lane % k;
    Eigen::ArrayXf product = Eigen::ArrayXf::Constant(traffic.x.rows(), from != to);
    if (from != to)
      likelihood.multiply_by_odds(
          Lane(layout, directions_of(layout), from, to, likelihood.parameters()), product.data());
    std::copy_n(product.data(), size, odds.mutable_data() + lane * size);
  }
  return odds;
}

// (from, to, point, 2)
Array<float> lane_curves(const Weights& weights, const LayoutRow& row, float length, int points) {
  const Layout layout = to_layout(row);
  const LaneParameters parameters = from_logs(mean_of(weights, &Member::tracks));
  const int k = layout.count;
  Array<float> curves({k, k, points, 2});
  for (int from = 0; from < k; ++from)
    for (int to = 0; to < k; ++to)
      Eigen::Matrix2Xf::Map(curves.mutable_data(from, to), 2, points) =
          Lane(layout, directions_of(layout), from, to, parameters)
              .curve(length, points)
              .transpose();
  return curves;
}

// For the checks that run on the moves from Python. Leaps use an atlas of the `samples`.
void bind_moves(py::module_& module) {
  using Values = decltype(Draw::values);
  py::class_<Moves::Step>(module, "Move")
      .def_readonly("name", &Moves::Step::name)
      .def("weight", [](const Moves::Step& self,
                        const LayoutRow& row) { return self.weight({to_layout(row)}); })
      .def("draw",
           [](const Moves::Step& self, const LayoutRow& row, uint64_t seed) {
             sampling::Random random(seed, 0);
             const Draw draw = self.draw({to_layout(row)}, random);
             return std::pair(draw.choice, Eigen::VectorXd(draw.values));
           })
      .def("log_density",
           [](const Moves::Step& self, const LayoutRow& row, int choice,
              const Eigen::VectorXd& values) {
             return self.log_density({to_layout(row)}, {choice, Values(values)});
           })
      .def("apply", [](const Moves::Step& self, const LayoutRow& row, int choice,
                       const Eigen::VectorXd& values) {
        State state{to_layout(row)};
        Draw draw{choice, Values(values)};
        const double log_jacobian = self.apply(state, draw);
        return std::tuple(to_row(state), draw.choice, Eigen::VectorXd(draw.values), log_jacobian);
      });
  module.def("moves", [](const LayoutRows& samples) {
    std::vector<Layout> layouts;
    for (const auto& row : samples.rowwise()) layouts.push_back(to_layout(row));
    const Moves moves = all_moves(std::make_shared<Atlas>(layouts, false));
    std::vector<std::pair<Moves::Step, int>> with_reverses;
    for (const Moves::Step& move : moves.moves())
      with_reverses.emplace_back(move, moves.reverse_of(int(with_reverses.size())));
    return with_reverses;
  });
}

}  // namespace

void bind_junction(py::module_ module) {
  module.attr("WINDOW") = kWindow;
  module.def("threads", omp_get_max_threads);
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
  py::class_<Samples>(module, "Samples")
      .def_property_readonly("starts", [](const Samples& self) { return to_rows(self.starts); })
      .def_property_readonly("layouts", [](const Samples& self) { return to_rows(self.layouts); })
      .def_readonly("log_densities", &Samples::log_densities)
      .def_readonly("traffic", &Samples::traffic)
      .def_property_readonly("acceptance", tallies_of);
  py::class_<Posterior>(module, "Posterior")
      .def(py::init<const Scene&, const junction::Prior&, const Weights&>(), py::keep_alive<1, 2>(),
           py::keep_alive<1, 3>(), py::keep_alive<1, 4>())
      .def("density",
           [](const Posterior& self, const LayoutRow& row) {
             State state{to_layout(row)};
             const sampling::Density density = self(state);
             return std::pair(density.log_prior, density.log_likelihood);
           })
      .def("sample",
           [](const Posterior& self, int chains, int warmup, int draws, int thin, uint64_t seed,
              double annealed_from, const std::optional<LayoutRow>& start) {
             const sampling::Schedule schedule{chains, warmup, draws,        thin,
                                               seed,   {1},    annealed_from};
             const auto layout = start ? std::optional(to_layout(*start)) : std::nullopt;
             return released(py::none(), [&] { return sample(self, schedule, layout); });
           })
      .def("contrast", [](const Posterior& self, const LayoutRow& truth, const Samples& samples) {
        const Layout layout = to_layout(truth);
        return to_blocks(released(py::none(), [&] { return contrast(self, layout, samples); }));
      });
  bind_moves(module);
}

}  // namespace streetform
