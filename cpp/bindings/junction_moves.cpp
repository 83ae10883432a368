// The junction's moves, for the checks that run on them from Python.
#include "bindings/layout_rows.h"
#include "junction/moves.h"

namespace streetform::junction {

// Leaps use an atlas of the `samples`.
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
    const Moves moves = all_moves(std::make_shared<Atlas>(to_layouts(samples), false));
    std::vector<std::pair<Moves::Step, int>> with_reverses;
    for (const Moves::Step& move : moves.moves())
      with_reverses.emplace_back(move, moves.reverse_of(int(with_reverses.size())));
    return with_reverses;
  });
}

}  // namespace streetform::junction
