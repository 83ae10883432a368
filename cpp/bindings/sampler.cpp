// Runs models written in Python on the engine. States and auxiliary variables are Python objects
// that never change, so copies share them. The GIL is held throughout.
#include "bindings/callbacks.h"
#include "bindings/ready_moves.h"
#include "sampling/chains.h"

namespace streetform {
namespace {

using namespace sampling;
using ObjectJumps = Jumps<Object, Object>;

// The callbacks bring their own random numbers; the engine's choose and accept.
ObjectJumps::Step move_from(const Object& checked) {
  const auto move = std::make_shared<CheckedMove>(checked.cast<const CheckedMove&>());
  return {move->name, [move](const Object& state) { return move->weight(state); },
          [move](const Object& state, Random&) { return move->draw(state); },
          [move](const Object& state, const Object& aux) { return move->log_density(state, aux); },
          [move](Object& state, Object& aux) { return move->apply(state, aux); }};
}

// Each group is a move and its reverse, or one move that is its own reverse.
std::unique_ptr<ObjectJumps> jumps_from(const std::vector<std::vector<Object>>& groups) {
  auto jumps = std::make_unique<ObjectJumps>();
  for (const auto& group : groups)
    if (group.size() == 2)
      jumps->add(move_from(group[0]), move_from(group[1]));
    else
      jumps->add(move_from(group.at(0)));
  return jumps;
}

// ("jumps", groups), ("gibbs", name, update) or ("composite", plans, weights).
std::unique_ptr<Kernel<Object>> kernel_from(const py::tuple& plan) {
  const auto kind = plan[0].cast<std::string>();
  if (kind == "jumps") return jumps_from(plan[1].cast<std::vector<std::vector<Object>>>());
  if (kind == "gibbs")
    return std::make_unique<Gibbs<Object>>(
        plan[1].cast<std::string>(),
        [update = Object(plan[2])](Object& state, double beta, Random&) {
          state = update(state, beta);
        });
  std::vector<std::unique_ptr<Kernel<Object>>> parts;
  for (const auto& part : plan[1].cast<std::vector<py::tuple>>())
    parts.push_back(kernel_from(part));
  return std::make_unique<Composite<Object>>(std::move(parts), plan[2].cast<std::vector<double>>());
}

py::tuple run(const Object& callbacks, const py::tuple& plan, const py::function& start,
              const py::function& record, int chains, int64_t warmup, int64_t draws, int thin,
              uint64_t seed, const std::vector<double>& betas, const Object& progress) {
  const Monitor monitor([&](double share) {
    if (!progress.is_none()) progress(share);
  });
  const RunTallies tallies = run_chains(
      Target<Object>(CheckedModel(callbacks)), *kernel_from(plan),
      {.chains = chains,
       .warmup = warmup,
       .draws = draws,
       .thin = thin,
       .seed = seed,
       .betas = betas,
       .threaded = false},
      [&](int chain, Random&) { return start(chain); },
      [&](int chain, int64_t, const Walker<Object>& walker) {
        call(record, py::int_(chain), walker.state, py::float_(walker.density.log_prior),
             py::float_(walker.density.log_likelihood));
      });
  py::list moves;
  for (size_t i = 0; i < tallies.moves.size(); ++i)
    moves.append(
        py::make_tuple(tallies.moves[i], tallies.by_move[i].proposed, tallies.by_move[i].accepted));
  return py::make_tuple(moves, py::make_tuple(tallies.swaps.proposed, tallies.swaps.accepted));
}

double log_ratio(const Object& callbacks, const std::vector<Object>& group, Object state,
                 const Object& aux) {
  const Target<Object> target = CheckedModel(callbacks);
  return jumps_from({group})->log_ratio({state, target(state), 1, &target, nullptr, nullptr}, 0,
                                        aux);
}

}  // namespace

void bind_sampler(py::module_ module) {
  py::class_<CheckedMove>(module, "CheckedMove")
      .def(py::init<const Object&, const Object&>())
      .def_readonly("name", &CheckedMove::name)
      .def("weight", &CheckedMove::weight)
      .def("draw", &CheckedMove::draw)
      .def("log_density", &CheckedMove::log_density)
      .def("apply", [](CheckedMove& move, Object state, Object aux) {
        if (!PyTuple_Check(state.ptr()) || py::len(state) != 2) throw py::type_error("not a State");
        const double log_jacobian = move.apply(state, aux);
        return py::make_tuple(state, aux, log_jacobian);
      });
  module.def("densities", [](const Object& callbacks, const Object& state) {
    const Density density = CheckedModel(callbacks)(state);
    return std::pair(density.log_prior, density.log_likelihood);
  });
  module.def("construct_natively", [](const py::type& named_pair) {
    reinterpret_cast<PyTypeObject*>(named_pair.ptr())->tp_vectorcall = construct_pair;
  });
  module.def("random_walk", [](double scale) { return functions_of(RandomWalk(scale)); });
  module.def("birth_and_death", [](std::vector<double> low, std::vector<double> high,
                                   py::ssize_t fewest, py::ssize_t most, bool ordered) {
    const Components components{std::move(low), std::move(high), fewest, most, ordered};
    return std::pair(functions_of(Birth(components)), functions_of(Death(components)));
  });
  module.def("run", run);
  module.def("log_ratio", log_ratio);
}

}  // namespace streetform
