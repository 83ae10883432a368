// The simplex, Student-t mixtures and the Dirichlet-process sampler. Arrays hold a point per row.
#include "bindings/common.h"
#include "sampling/dirichlet_process.h"
#include "sampling/simplex.h"

namespace streetform {
namespace {

using sampling::DirichletProcess;
using sampling::Mixture;
using Row = Eigen::Map<const Eigen::ArrayXd>;
using Result = Eigen::Map<Eigen::ArrayXd>;

// Calls map(row, result) for each row; a result has `width` numbers.
template <class Map>
Array<double> map_rows(const Array<double>& rows, py::ssize_t width, Map map) {
  const py::ssize_t count = rows.shape(0), length = rows.shape(1);
  Array<double> results({count, width});
  const double* in = rows.data();
  double* out = results.mutable_data();
  released(py::none(), [&] {
    for (py::ssize_t i = 0; i < count; ++i) {
      map(Row(in + i * length, length), Result(out + i * width, width));
      if (i % 256 == 0) Monitor::poll();
    }
  });
  return results;
}

void bind_simplex(py::module_& module) {
  namespace simplex = sampling::simplex;
  module.def("log_shares_from_real", [](const Array<double>& real) {
    require_shape(real, {-1, -1});
    return map_rows(real, real.shape(1) + 1,
                    [](Row v, Result logs) { logs = simplex::log_shares_from_real(v); });
  });
  module.def("real_from_log_shares", [](const Array<double>& log_shares) {
    require_shape(log_shares, {-1, -1});
    return map_rows(log_shares, log_shares.shape(1) - 1,
                    [](Row logs, Result v) { v = simplex::real_from_log_shares(logs); });
  });
  module.def("log_jacobian", [](const Array<double>& real) {
    require_shape(real, {-1, -1});
    return map_rows(real, 1, [](Row v, Result result) {
      result[0] = simplex::log_jacobian(simplex::log_shares_from_real(v));
    });
  });
}

Mixture make_mixture(const Array<double>& weights, const Array<double>& freedom,
                     const Array<double>& means, const Array<double>& scales) {
  require_shape(means, {-1, -1});
  const py::ssize_t count = means.shape(0), d = means.shape(1);
  require_shape(weights, {count}), require_shape(freedom, {count});
  require_shape(scales, {count, d, d});
  std::vector<Mixture::Component> components;
  for (py::ssize_t i = 0; i < count; ++i)
    components.push_back({weights.at(i), freedom.at(i), Eigen::VectorXd::Map(means.data(i), d),
                          Eigen::MatrixXd::Map(scales.data(i), d, d)});
  return Mixture(components);
}

Array<double> log_density(const Mixture& mixture, const Array<double>& points) {
  require_shape(points, {-1, mixture.dimension()});
  return map_rows(points, 1,
                  [&](Row point, Result result) { result[0] = mixture.log_density(point); });
}

DirichletProcess make_process(const Array<double>& points, uint64_t seed) {
  require_shape(points, {-1, -1});
  return {Eigen::MatrixXd::Map(points.data(), points.shape(1), points.shape(0)), seed};
}

void advance(DirichletProcess& process, int gibbs_sweeps, int splits_or_merges) {
  released(py::none(), [&] {
    for (int i = 0; i < gibbs_sweeps; ++i) process.gibbs_sweep();
    for (int i = 0; i < splits_or_merges; ++i) process.split_or_merge();
    process.move_hyperparameters();
  });
}

py::list predictive(const DirichletProcess& process) {
  py::list components;
  for (const auto& [weight, freedom, mean, scale] : process.predictive())
    components.append(py::make_tuple(weight, freedom, Array<double>(mean.size(), mean.data()),
                                     Array<double>({scale.rows(), scale.cols()}, scale.data())));
  return components;
}

}  // namespace

void bind_mixture(py::module_ module) {
  bind_simplex(module);
  py::class_<Mixture>(module, "Mixture")
      .def(py::init(&make_mixture))
      .def("log_density", &log_density);
  py::class_<DirichletProcess>(module, "DirichletProcess")
      .def(py::init(&make_process))
      .def("advance", &advance)
      .def("labels", &DirichletProcess::labels)
      .def("predictive", &predictive);
}

}  // namespace streetform
