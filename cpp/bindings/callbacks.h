// Calls the functions of a model written in Python. A result that is plainly right passes here;
// any other goes to `run`, a streetform.sampling.callbacks.Callbacks, to be converted or refused.
#pragma once

#include <cmath>
#include <utility>

#include "bindings/fast_calls.h"
#include "sampling/kernels.h"

namespace streetform {

// Checks one function's results. `source` names the function in errors.
class Results {
 public:
  Results(const Object& run, const std::string& source) : run_(run), source_(source) {}

  const Object& source() const { return source_; }

  double logarithm(const Object& value, const Object& state) const {
    if (PyFloat_Check(value.ptr()) && PyFloat_AS_DOUBLE(value.ptr()) < INFINITY)
      return PyFloat_AS_DOUBLE(value.ptr());
    return run_.attr("as_logarithm")(value, source_, state).cast<double>();
  }

  double weight(const Object& value, const Object& state) const {
    const double weight =
        PyBool_Check(value.ptr()) ? double(value.ptr() == Py_True) : double(py::float_(value));
    if (!(weight >= 0 && weight < INFINITY)) run_.attr("refuse_weight")(weight, source_, state);
    return weight;
  }

  Object state(Object value) const {
    return freeze(value, state_type_, 1) ? value : run_.attr("as_state")(value, source_);
  }

  Object aux(Object value) const {
    return freeze(value, aux_type_, 0) ? value : run_.attr("as_aux")(value, source_);
  }

 private:
  // If the value is of that type, and pairs an int with a vector of doubles at the index `vector`,
  // makes the vector read-only.
  bool freeze(const Object& value, const Object& type, int vector) const {
    if (!py::type::handle_of(value).is(type) || PyTuple_GET_SIZE(value.ptr()) != 2) return false;
    auto* array = as_vector(item(value, vector));
    if (!array || !PyLong_Check(item(value, 1 - vector).ptr())) return false;
    array->flags &= ~py::detail::npy_api::NPY_ARRAY_WRITEABLE_;
    return true;
  }

  Object run_;
  py::str source_;
  Object state_type_ = run_.attr("state_type"), aux_type_ = run_.attr("aux_type");
};

class CheckedModel {
 public:
  explicit CheckedModel(const Object& run)
      : log_prior_(run.attr("model").attr("log_prior")),
        log_likelihood_(run.attr("model").attr("log_likelihood")),
        outside_(run.attr("outside_support")),
        priors_(run, "log_prior"),
        likelihoods_(run, "log_likelihood") {}

  sampling::Density operator()(const Object& state) const {
    const double log_prior = priors_.logarithm(call(log_prior_, state), state);
    if (log_prior > -INFINITY)
      return {log_prior, likelihoods_.logarithm(call(log_likelihood_, state), state)};
    call(outside_, state);
    return {log_prior, -INFINITY};
  }

 private:
  Object log_prior_, log_likelihood_, outside_;
  Results priors_, likelihoods_;
};

class CheckedMove {
 public:
  const std::string name;

  CheckedMove(const Object& move, const Object& run)
      : name(py::str(move.attr("name"))),
        run_(run),
        weight_(move.attr("weight")),
        draw_(move.attr("draw")),
        log_density_(move.attr("log_density")),
        apply_(move.attr("apply")),
        proposals_(run.attr("proposals")[py::str(name)]) {}

  // A step asks at the chain's state and at a proposal, and the next one starts from either.
  double weight(const Object& state) {
    if (!state.is(weighed_[0].first)) std::swap(weighed_[0], weighed_[1]);
    if (!state.is(weighed_[0].first))
      weighed_[0] = {state, weights_.weight(varies_ ? call(weight_, state) : weight_, state)};
    return weighed_[0].second;
  }

  Object draw(const Object& state) const {
    return draws_.aux(call(draw_, state, py::getattr(run_, rng_)));
  }

  double log_density(const Object& state, const Object& aux) const {
    return densities_.logarithm(call(log_density_, state, aux), state);
  }

  // Replaces both by their images, and returns the log Jacobian.
  double apply(Object& state, Object& aux) {
    const Object image = call(apply_, state, aux);
    if (!PyTuple_Check(image.ptr()) || PyTuple_GET_SIZE(image.ptr()) != 3)
      run_.attr("refuse_image")(image, images_.source());
    const Object before = std::exchange(state, images_.state(item(image, 0)));
    ++proposals_.mutable_at(int(item(before, 0).not_equal(item(state, 0))));
    aux = images_.aux(item(image, 1));
    return jacobians_.logarithm(item(image, 2), before);
  }

 private:
  Results results(const std::string& part) const {
    return {run_, "the " + part + " of " + std::string(py::repr(py::str(name)))};
  }

  Object run_, weight_, draw_, log_density_, apply_;
  Object rng_ = interned("rng");
  bool varies_ = PyCallable_Check(weight_.ptr());
  std::pair<Object, double> weighed_[2];  // the last two states and their weights, newest first
  Array<int64_t> proposals_;              // that kept the topology, and that changed it
  Results weights_ = results("weight"), draws_ = results("draw"),
          densities_ = results("log_density"), images_ = results("apply"),
          jacobians_ = results("log Jacobian");
};

}  // namespace streetform
