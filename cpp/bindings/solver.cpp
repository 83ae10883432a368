// The solver on dense arrays.
#include "volume/solver.h"

#include "bindings/prior.h"

namespace streetform {
namespace {

// The tolerance leaves a margin to the 1% that is promised.
constexpr Effort kEffort{
    0.004, 0.003f, {{1, 60, kMostSteps}, {1, 1000, kMostSteps}, {1, 1000, kMostSteps}}, 1000};

struct BoxSolution : Solution {
  Coord shape;
  int labels;
  Grid grid;
  double floor, bytes_to_certify;

  // Calls visit(index in the brick, index in the array) for each voxel of a brick.
  template <class Visit>
  void for_voxels(int brick, Visit visit) const {
    const int64_t corner = flat_index(kSide * grid.coord(brick), shape);
    for_bits(grid.inside(brick),
             [&](int voxel) { visit(voxel, corner + flat_index(offset_in_brick(voxel), shape)); });
  }
};

Coord box_of(const Array<float>& unary, const Prior& prior) {
  require_shape(unary, {-1, -1, -1, prior.labels()});
  return {int(unary.shape(0)), int(unary.shape(1)), int(unary.shape(2))};
}

std::pair<double, int> solve_box_plainly(const Array<float>& unary, const PriorArrays& table,
                                         double target, int most_steps) {
  const Prior prior = to_prior(table);
  const Coord shape = box_of(unary, prior);
  return released(py::none(), [&] {
    const Grid grid = Grid::box(shape);
    const DenseUnary costs(grid, unary.data(), shape, prior.labels());
    const auto [energy, steps] =
        solve_plain(grid, costs, prior, target - costs.floor(), most_steps);
    return std::pair(costs.floor() + energy, steps);
  });
}

BoxSolution solve_box(const Array<float>& unary, const PriorArrays& table,
                      std::optional<double> gap, double memory, const py::object& progress) {
  const Prior prior = to_prior(table);
  const Coord shape = box_of(unary, prior);
  const auto certify = gap ? std::optional(Certify{*gap, memory}) : std::nullopt;
  return released(progress, [&] {
    Grid grid = Grid::box(shape);
    const DenseUnary costs(grid, unary.data(), shape, prior.labels());
    const double bytes = bytes_to_certify(grid, prior);
    return BoxSolution{solve(grid, costs, prior, kEffort, certify),
                       shape,
                       prior.labels(),
                       std::move(grid),
                       costs.floor(),
                       bytes};
  });
}

Array<float> indicator(const BoxSolution& self) {
  Array<float> result({self.shape.x(), self.shape.y(), self.shape.z(), self.labels});
  float* out = result.mutable_data();
  released(py::none(), [&] {
    const int64_t column = int64_t{self.shape.z()} * self.labels;
    parallel_for(result.size() / column, 256,
                 [&](int64_t i) { std::fill_n(out + i * column, column, 0.f); });
    parallel_for(self.grid.size(), 256, [&](int brick) {
      self.shares.for_labels(brick, [&](int label, const Row& row) {
        self.for_voxels(brick,
                        [&](int from, int64_t to) { out[to * self.labels + label] = row[from]; });
      });
    });
  });
  return result;
}

Array<uint8_t> labels(const BoxSolution& self) {
  Array<uint8_t> result({self.shape.x(), self.shape.y(), self.shape.z()});
  uint8_t* out = result.mutable_data();
  released(py::none(), [&] {
    parallel_for(self.grid.size(), 256, [&](int brick) {
      uint8_t best[kVoxels];
      Row share;
      self.shares.strongest(brick, ~Labels{0}, best, share);
      self.for_voxels(brick, [&](int from, int64_t to) { out[to] = best[from]; });
    });
  });
  return result;
}

using Three = std::array<float, 3>;

}  // namespace

void bind_solver(py::module_& module) {
  py::class_<BoxSolution>(module, "Solution")
      .def_readonly("energy", &BoxSolution::energy)
      .def_readonly("lower_bound", &BoxSolution::lower_bound)
      .def_readonly("floor", &BoxSolution::floor)
      .def_readonly("steps", &BoxSolution::steps)
      .def_readonly("convergence", &BoxSolution::convergence)
      .def_readonly("bytes_to_certify", &BoxSolution::bytes_to_certify)
      .def_property_readonly("stop",
                             [](const BoxSolution& self) {
                               return std::array{"settled", "unsettled", "certified", "stalled",
                                                 "memory"}[int(self.stop)];
                             })
      .def("indicator", indicator)
      .def("labels", labels);
  module.def("solve", solve_box);
  module.def("solve_plain", solve_box_plainly, py::arg(), py::arg(), py::arg(), py::arg() = 20000);
  module.def("support", [](const ShapeArrays& shape, const Array<float>& normals) {
    const PairCost cost = to_cost(shape);
    Array<float> values(normals.shape(0));
    std::ranges::transform(rows_of<Three>(normals), values.mutable_data(),
                           [&](const Three& n) { return kernels().support(cost, n.data()); });
    return values;
  });
  module.def("project", [](const ShapeArrays& cost, Three point) {
    kernels().project(to_cost(cost), point.data());
    return point;
  });
}

}  // namespace streetform
