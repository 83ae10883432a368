// Lets C++ supply the four functions of a Move. They are Python functions like a user's, so the
// engine and the checks treat them alike, but they run no Python code.
#pragma once

#include <cmath>

#include "bindings/fast_calls.h"

namespace streetform {

// A State (`vector` 1) or an Aux (`vector` 0), as read from Python.
template <int vector>
class Parts {
 public:
  explicit Parts(py::handle pair) : array_(values_of(pair)) {
    number = PyLong_AsSsize_t(owned(PyNumber_Index(item(pair, 1 - vector).ptr())).ptr());
    if (PyErr_Occurred()) throw py::error_already_set();
    require_shape(array_, {-1});
    values = {array_.data(), size_t(array_.size())};
  }

  py::ssize_t number;  // the topology, or the choice
  std::span<const double> values;

 private:
  static Array<double> values_of(py::handle pair) {
    if (!PyTuple_Check(pair.ptr()) || PyTuple_GET_SIZE(pair.ptr()) != 2)
      throw std::invalid_argument(vector ? "expected a State" : "expected an Aux");
    const Object values = item(pair, vector);
    return Array<double>::check_(values) ? py::reinterpret_borrow<Array<double>>(values)
                                         : Array<double>(values);
  }

  Array<double> array_;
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

// What such a move needs to make its results. None of them changes volumes.
class NativeMove {
 protected:
  using Values = std::span<const double>;

  static Array<double> joined(std::initializer_list<Values> pieces) {
    size_t size = 0;
    for (const Values piece : pieces) size += piece.size();
    Array<double> array(size);
    double* end = array.mutable_data();
    for (const Values piece : pieces) end = std::copy(piece.begin(), piece.end(), end);
    return array;
  }

  // The log density of a choice among `count`, or -inf unless `aux` is one with `size` values.
  static double log_choice(const AuxParts& aux, py::ssize_t count, size_t size) {
    const bool fits = aux.number >= 0 && aux.number < count && aux.values.size() == size;
    return fits ? -std::log(double(count)) : -INFINITY;
  }

  static void require_drawn(const AuxParts& aux, py::ssize_t count, size_t size) {
    if (log_choice(aux, count, size) == -INFINITY)
      throw std::invalid_argument("the move cannot draw this Aux at this state");
  }

  Object aux(Values values, py::ssize_t choice) const {
    return named_pair(aux_type_, values.empty() ? nothing_ : joined({values}), py::int_(choice));
  }

  Object image(py::ssize_t topology, const Array<double>& values, const Object& back) const {
    return py::make_tuple(named_pair(state_type_, py::int_(topology), values), back, 0.0);
  }

 private:
  Object state_type_ = py::module_::import("streetform.sampling").attr("State");
  Object aux_type_ = py::module_::import("streetform.sampling").attr("Aux");
  Array<double> nothing_ = joined({});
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
