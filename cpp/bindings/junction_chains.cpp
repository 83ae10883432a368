// Chains over junction layouts, and their samples as arrays.
#include "bindings/layout_rows.h"
#include "junction/chains.h"

namespace streetform::junction {
namespace {

// (chain, draw, Size), of so many draws, evenly spaced up to the last.
template <int Size, class Values>
Array<double> table_of(const Chains& chains, py::ssize_t draws, Values values) {
  const py::ssize_t size = std::ssize(chains.samples[0]);
  if (draws > size) throw std::invalid_argument("the chains have fewer draws");
  Array<double> table({std::ssize(chains.samples), draws, py::ssize_t(Size)});
  double* row = table.mutable_data();
  for (const std::vector<Sample>& own : chains.samples)
    for (py::ssize_t left = draws - 1; left >= 0; --left, row += Size)
      Eigen::Matrix<double, 1, Size>::Map(row) << values(own[size - 1 - left * size / draws]);
  return table;
}

// The layouts, their log densities, and the traffic on each arm.
py::tuple samples_of(const Chains& chains, py::ssize_t draws) {
  const auto traffic = [](const Sample& sample) {
    using Arms = Eigen::Matrix<float, 1, kMostArms>;
    return (Arms::Map(sample.traffic.in) + Arms::Map(sample.traffic.out)).cast<double>().eval();
  };
  return py::make_tuple(
      table_of<kRow>(chains, draws, [](const Sample& sample) { return to_row(sample.layout); }),
      table_of<1>(chains, draws, [](const Sample& sample) { return sample.log_density; }),
      table_of<kMostArms>(chains, draws, traffic));
}

py::dict acceptance_of(const Chains& chains) {
  py::dict tallies;
  for (size_t i = 0; i < chains.tallies.moves.size(); ++i)
    tallies[py::str(chains.tallies.moves[i])] =
        std::pair(chains.tallies.by_move[i].proposed, chains.tallies.by_move[i].accepted);
  return tallies;
}

}  // namespace

void bind_chains(py::module_& module) {
  py::class_<Chains>(module, "Chains")
      .def(py::init([](const Posterior& posterior, int count, uint64_t seed,
                       const std::optional<LayoutRow>& start) {
             const auto layout = start ? std::optional(to_layout(*start)) : std::nullopt;
             return released(py::none(), [&] { return Chains(posterior, count, seed, layout); });
           }),
           py::keep_alive<1, 2>())
      .def("run",
           [](Chains& self, int64_t warmup, int64_t draws, int thin, double annealed_from) {
             released(py::none(), [&] { self.run(warmup, draws, thin, annealed_from); });
           })
      .def("adapt", [](Chains& self) { released(py::none(), [&] { self.adapt(); }); })
      .def("samples", samples_of)
      .def_property_readonly("acceptance", acceptance_of)
      .def_property_readonly("arms_at_start", [](const Chains& self) {
        std::vector<int> counts;
        for (const Layout& start : self.starts) counts.push_back(start.count);
        return counts;
      });
}

}  // namespace streetform::junction
