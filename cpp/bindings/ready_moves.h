// The moves that most models need.
#pragma once

#include <numbers>
#include <vector>

#include "bindings/native_move.h"

namespace streetform {

// Adds a normal step to one value. u is the step, and its choice is the value's index.
class RandomWalk : NativeMove {
 public:
  explicit RandomWalk(double scale) : scale_(scale) {}

  bool possible(const StateParts& state) const { return !state.values.empty(); }

  Object draw(const StateParts& state, py::handle rng) const {
    const double step = scale_ * call(py::getattr(rng, normal_)).cast<double>();
    return aux({&step, 1}, Uniforms(rng).index(state.values.size()));
  }

  double log_density(const StateParts& state, const AuxParts& u) const {
    const double chosen = log_choice(u, state.values.size(), 1);
    if (chosen == -INFINITY) return chosen;
    return chosen + log_peak_ - std::pow(u.values[0] / scale_, 2) / 2;
  }

  Object apply(const StateParts& state, const AuxParts& u) const {
    require_drawn(u, state.values.size(), 1);
    const Values values = state.values;
    const double moved = values[u.number] + u.values[0], back = -u.values[0];
    return image(state.number,
                 joined({values.first(u.number), {&moved, 1}, values.subspan(u.number + 1)}),
                 aux({&back, 1}, u.number));
  }

 private:
  double scale_, log_peak_ = -std::log(scale_ * std::sqrt(2 * std::numbers::pi));
  Object normal_ = interned("standard_normal");
};

// A state ends in as many components as its topology says. A new one is uniform in a box.
struct Components {
  std::vector<double> low, high;
  py::ssize_t fewest, most;
  bool ordered;  // by their first values

  size_t size() const { return low.size(); }

  // Where the component `index` starts among the state's values.
  size_t start(const StateParts& state, py::ssize_t index) const {
    return state.values.size() - (state.number - index) * size();
  }

  void require_in(const StateParts& state) const {
    if (size_t(state.number) > state.values.size() / size())
      throw std::invalid_argument("birth_and_death needs a state of topology k to end in k times " +
                                  std::to_string(size()) + " values, but one of topology " +
                                  std::to_string(state.number) + " has " +
                                  std::to_string(state.values.size()));
    for (py::ssize_t i = 1; ordered && i < state.number; ++i)
      if (state.values[start(state, i)] < state.values[start(state, i - 1)])
        throw std::invalid_argument(
            "birth_and_death is ordered, but a state's components are not in rising order; "
            "log_prior must be -inf for such a state");
  }
};

// u is the new component. Its choice is the place, unless the order fixes that.
class Birth : NativeMove {
 public:
  explicit Birth(Components components) : of_(std::move(components)) {}

  bool possible(const StateParts& state) const { return state.number < of_.most; }

  Object draw(const StateParts& state, py::handle rng) const {
    const Uniforms uniforms(rng);
    std::vector<double> born = of_.low;
    for (size_t i = 0; i < born.size(); ++i)
      born[i] = std::lerp(born[i], of_.high[i], uniforms.next());
    return aux(born, uniforms.index(choices(state)));
  }

  double log_density(const StateParts& state, const AuxParts& u) const {
    double total = log_choice(u, choices(state), of_.size());
    for (size_t i = 0; i < of_.size() && total > -INFINITY; ++i) {
      if (!(u.values[i] >= of_.low[i] && u.values[i] <= of_.high[i])) return -INFINITY;
      total -= std::log(of_.high[i] - of_.low[i]);
    }
    return total;
  }

  Object apply(const StateParts& state, const AuxParts& u) const {
    of_.require_in(state), require_drawn(u, choices(state), of_.size());
    const Values values = state.values;
    py::ssize_t place = u.number;
    while (of_.ordered && place < state.number && values[of_.start(state, place)] < u.values[0])
      ++place;
    const size_t at = of_.start(state, place);
    return image(state.number + 1, joined({values.first(at), u.values, values.subspan(at)}),
                 aux({}, place));
  }

 private:
  py::ssize_t choices(const StateParts& state) const { return of_.ordered ? 1 : state.number + 1; }

  Components of_;
};

// u chooses the component.
class Death : NativeMove {
 public:
  explicit Death(Components components) : of_(std::move(components)) {}

  bool possible(const StateParts& state) const { return state.number > of_.fewest; }

  Object draw(const StateParts& state, py::handle rng) const {
    return aux({}, Uniforms(rng).index(state.number));
  }

  double log_density(const StateParts& state, const AuxParts& u) const {
    return log_choice(u, state.number, 0);
  }

  Object apply(const StateParts& state, const AuxParts& u) const {
    of_.require_in(state), require_drawn(u, state.number, 0);
    const Values values = state.values;
    const size_t at = of_.start(state, u.number);
    return image(state.number - 1, joined({values.first(at), values.subspan(at + of_.size())}),
                 aux(values.subspan(at, of_.size()), of_.ordered ? 0 : u.number));
  }

 private:
  Components of_;
};

}  // namespace streetform
