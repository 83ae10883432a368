// Lets C++ supply the four functions of a Move. They are Python functions like a user's, so the
// engine and the checks treat them alike, but they run no Python code.
#pragma once

#include <cmath>

#include "bindings/fast_calls.h"

namespace streetform {

// A view of a State (`vector` 1) or an Aux (`vector` 0).
template <int vector>
class Parts {
 public:
  explicit Parts(py::handle pair) {
    if (!PyTuple_Check(pair.ptr()) || PyTuple_GET_SIZE(pair.ptr()) != 2)
      throw std::invalid_argument(vector ? "expected a State" : "expected an Aux");
    number = PyLong_AsLong(PyTuple_GET_ITEM(pair.ptr(), 1 - vector));
    if (number == -1 && PyErr_Occurred()) throw py::error_already_set();
    if (const auto* array = as_vector(PyTuple_GET_ITEM(pair.ptr(), vector))) {
      values = {reinterpret_cast<double*>(array->data), size_t(array->dimensions[0])};
      return;
    }
    const Array<double> converted(item(pair, vector));
    require_shape(converted, {-1});
    converted_ = converted, values = {converted.data(), size_t(converted.size())};
  }

  py::ssize_t number;  // the topology, or the choice
  std::span<const double> values;

 private:
  Object converted_;
};

using StateParts = Parts<1>;
using AuxParts = Parts<0>;

// Draws from a numpy.random.Generator's stream, through NumPy's C interface to it.
class Uniforms {
 public:
  explicit Uniforms(py::handle rng) {
    static const py::handle bits = interned("bit_generator").release(),
                            capsule = interned("capsule").release();
    owner_ = py::getattr(rng, bits);
    bits_ = static_cast<BitGenerator*>(
        PyCapsule_GetPointer(py::getattr(owner_, capsule).ptr(), "BitGenerator"));
    if (!bits_) throw py::error_already_set();
  }

  double next() const { return bits_->next_double(bits_->state); }
  py::ssize_t index(py::ssize_t count) const { return py::ssize_t(next() * double(count)); }

 private:
  struct BitGenerator {  // the start of bitgen_t in numpy/random/bitgen.h
    void* state;
    uint64_t (*next_uint64)(void*);
    uint32_t (*next_uint32)(void*);
    double (*next_double)(void*);
  };

  Object owner_;
  BitGenerator* bits_;
};

// What such a move needs to make its results. Its Jacobian is 1.
class NativeMove {
 protected:
  using Values = std::span<const double>;

  static bool fits(const AuxParts& aux, py::ssize_t count, size_t size) {
    return aux.number >= 0 && aux.number < count && aux.values.size() == size;
  }

  // The log density of a choice among `count`, or -inf unless `aux` is one with `size` values.
  static double log_choice(const AuxParts& aux, py::ssize_t count, size_t size) {
    return fits(aux, count, size) ? -std::log(double(count)) : -INFINITY;
  }

  static void require_drawn(const AuxParts& aux, py::ssize_t count, size_t size) {
    if (!fits(aux, count, size))
      throw std::invalid_argument("the move cannot draw this Aux at this state");
  }

  Object aux(Values values, py::ssize_t choice) const {
    return named_pair(aux_type_, values.empty() ? nothing_ : joined({values}), py::int_(choice));
  }

  Object image(py::ssize_t topology, const Object& values, const Object& back) const {
    const Object state = named_pair(state_type_, py::int_(topology), values);
    return owned(PyTuple_Pack(3, state.ptr(), back.ptr(), zero_.ptr()));
  }

 private:
  Object state_type_ = py::module_::import("streetform.sampling").attr("State");
  Object aux_type_ = py::module_::import("streetform.sampling").attr("Aux");
  Object nothing_ = joined({}), zero_ = py::float_(0.0);
};

// The arguments of a streetform.sampling.Move that follow its name.
template <class Native>
py::tuple functions_of(const Native& move) {
  using py::handle;
  return py::make_tuple(
      fast_function<2>([move](handle x, handle rng) { return move.draw(StateParts(x), rng); }),
      fast_function<2>([move](handle x, handle u) {
        return py::float_(move.log_density(StateParts(x), AuxParts(u)));
      }),
      fast_function<2>(
          [move](handle x, handle u) { return move.apply(StateParts(x), AuxParts(u)); }),
      fast_function<1>([move](handle x) { return py::bool_(move.possible(StateParts(x))); }));
}

}  // namespace streetform
