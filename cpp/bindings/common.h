// What the bindings share: array types, and running work without the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>

#include "common/parallel.h"

namespace streetform {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// Runs `work` without the GIL. Ctrl-C stops it, and `progress` (or None) hears the share done.
template <class Work>
auto released(const py::object& progress, Work work) {
  const Monitor monitor([&](double share) {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!progress.is_none()) progress(share);
  });
  const py::gil_scoped_release unlocked;
  return work();
}

// Throws unless the array has that shape; -1 stands for any length.
inline void require_shape(const py::array& array, std::initializer_list<py::ssize_t> shape) {
  if (!std::equal(shape.begin(), shape.end(), array.shape(), array.shape() + array.ndim(),
                  [](auto wanted, auto given) { return wanted < 0 || wanted == given; }))
    throw std::invalid_argument("an array has the wrong shape");
}

template <class Element, class T>
std::span<const Element> rows_of(const Array<T>& array) {
  require_shape(array, {-1, sizeof(Element) / sizeof(T)});
  return {reinterpret_cast<const Element*>(array.data()), size_t(array.shape(0))};
}

// Hands a vector to NumPy without a copy, as rows of `width` values of T, or flat if that is 1.
template <class T, class Vector>
Array<T> to_array(Vector&& values, py::ssize_t width) {
  const auto* owned = new Vector(std::move(values));
  const py::capsule owner(owned, [](void* p) { delete static_cast<Vector*>(p); });
  const py::ssize_t rows = owned->size() * sizeof(owned->front()) / sizeof(T) / width;
  const auto shape = width == 1 ? std::vector{rows} : std::vector{rows, width};
  return Array<T>(shape, reinterpret_cast<const T*>(owned->data()), owner);
}

void bind_solver(py::module_& module);
void bind_reconstruction(py::module_& module);
void bind_clusters(py::module_& module);
void bind_sampler(py::module_ module);
void bind_mixture(py::module_ module);
void bind_junction(py::module_ module);

}  // namespace streetform
