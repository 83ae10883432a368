// Runs models written in Python on the engine. States and auxiliary variables are Python objects
// that never change, so copies share them. The GIL is held throughout.
#include "bindings/common.h"
#include "sampling/chains.h"

namespace streetform {
namespace {

using namespace sampling;
using Object = py::object;
using ObjectJumps = Jumps<Object, Object>;

Target<Object> target_from(const py::function& densities) {
  return [densities](Object& state) {
    const auto [log_prior, log_likelihood] = densities(state).cast<std::pair<double, double>>();
    return Density{log_prior, log_likelihood};
  };
}

// The callbacks bring their own random numbers; the engine's choose and accept.
ObjectJumps::Step move_from(const Object& move) {
  return {move.attr("name").cast<std::string>(),
          [weight = Object(move.attr("weight"))](const Object& state) {
            return weight(state).cast<double>();
          },
          [draw = Object(move.attr("draw"))](const Object& state, Random&) { return draw(state); },
          [density = Object(move.attr("log_density"))](const Object& state, const Object& aux) {
            return density(state, aux).cast<double>();
          },
          [apply = Object(move.attr("apply"))](Object& state, Object& aux) {
            const py::tuple image = apply(state, aux);
            state = image[0], aux = image[1];
            return image[2].cast<double>();
          }};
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

py::tuple run(const py::function& densities, const py::tuple& plan, const py::function& start,
              const py::function& record, int chains, int64_t warmup, int64_t draws, int thin,
              uint64_t seed, const std::vector<double>& betas, const Object& progress) {
  const Monitor monitor([&](double share) {
    if (!progress.is_none()) progress(share);
  });
  const RunTallies tallies = run_chains(
      target_from(densities), *kernel_from(plan),
      {.chains = chains,
       .warmup = warmup,
       .draws = draws,
       .thin = thin,
       .seed = seed,
       .betas = betas,
       .threaded = false},
      [&](int chain, Random&) { return start(chain); },
      [&](int chain, int64_t, const Walker<Object>& walker) {
        record(chain, walker.state, walker.density.log_prior, walker.density.log_likelihood);
      });
  py::list moves;
  for (size_t i = 0; i < tallies.moves.size(); ++i)
    moves.append(
        py::make_tuple(tallies.moves[i], tallies.by_move[i].proposed, tallies.by_move[i].accepted));
  return py::make_tuple(moves, py::make_tuple(tallies.swaps.proposed, tallies.swaps.accepted));
}

double log_ratio(const py::function& densities, const std::vector<Object>& group, Object state,
                 const Object& aux) {
  const Target<Object> target = target_from(densities);
  return jumps_from({group})->log_ratio({state, target(state), 1, &target, nullptr, nullptr}, 0,
                                        aux);
}

}  // namespace

void bind_sampler(py::module_ module) {
  module.def("run", run);
  module.def("log_ratio", log_ratio);
}

}  // namespace streetform
