// Calls between C++ and Python that a sampler makes millions of times. Each takes a small part of
// the time that pybind11's general form, or a named tuple's own constructor, would.
#pragma once

#include <array>
#include <tuple>
#include <utility>

#include "bindings/common.h"

namespace streetform {

using Object = py::object;

inline Object owned(PyObject* result) {
  if (!result) throw py::error_already_set();
  return py::reinterpret_steal<Object>(result);
}

template <class... Arguments>
Object call(const Object& function, const Arguments&... arguments) {
  const std::array<PyObject*, sizeof...(arguments)> stack{arguments.ptr()...};
  return owned(PyObject_Vectorcall(function.ptr(), stack.data(), stack.size(), nullptr));
}

inline Object item(py::handle tuple, int index) {
  return py::reinterpret_borrow<Object>(PyTuple_GET_ITEM(tuple.ptr(), index));
}

inline Object interned(const char* name) { return owned(PyUnicode_InternFromString(name)); }

inline PyObject* doubles_dtype() {
  static PyObject* const dtype = py::dtype::of<double>().release().ptr();
  return dtype;
}

// Null unless the value is plainly a NumPy vector of contiguous doubles.
inline py::detail::PyArray_Proxy* as_vector(py::handle value) {
  if (Py_TYPE(value.ptr()) != py::detail::npy_api::get().PyArray_Type_) return nullptr;
  auto* array = py::detail::array_proxy(value.ptr());
  const bool plain = array->nd == 1 && array->descr == doubles_dtype();
  return plain && array->flags & py::array::c_style ? array : nullptr;
}

// A new NumPy vector.
inline Object joined(std::initializer_list<std::span<const double>> pieces) {
  Py_intptr_t size = 0;
  for (const auto piece : pieces) size += piece.size();
  const auto& numpy = py::detail::npy_api::get();
  Object vector = owned(numpy.PyArray_NewFromDescr_(numpy.PyArray_Type_, Py_NewRef(doubles_dtype()),
                                                    1, &size, nullptr, nullptr, 0, nullptr));
  auto* end = reinterpret_cast<double*>(as_vector(vector)->data);
  for (const auto piece : pieces) end = std::copy(piece.begin(), piece.end(), end);
  return vector;
}

// For a function that Python calls directly: the object that `work` gives, or null and an error.
template <class Work>
PyObject* result_or_error(Work work) {
  try {
    return Object(work()).release().ptr();
  } catch (...) {  // pybind11 translates what its own functions throw
    const py::cpp_function raise(
        [error = std::current_exception()] { std::rethrow_exception(error); });
    return PyObject_CallNoArgs(raise.ptr());
  }
}

// A Python function of `count` positional arguments, which `body` takes as handles.
template <int count, class Body>
Object fast_function(Body body) {
  const auto enter = +[](PyObject* self, PyObject* const* arguments, Py_ssize_t given) {
    return result_or_error([&] {
      if (given != count) throw py::type_error("expected " + std::to_string(count) + " arguments");
      std::array<py::handle, count> handles;
      std::copy_n(arguments, count, handles.begin());
      return std::apply(*static_cast<const Body*>(PyCapsule_GetPointer(self, nullptr)), handles);
    });
  };
  static PyMethodDef definition{"ready_made", PyCFunction(reinterpret_cast<void (*)()>(enter)),
                                METH_FASTCALL, nullptr};
  const py::capsule self(
      new Body(std::move(body)), +[](void* held) { delete static_cast<Body*>(held); });
  return owned(PyCFunction_New(&definition, self.ptr()));
}

// An instance of a named tuple of two fields.
inline Object named_pair(py::handle type, py::handle first, py::handle second) {
  Object pair = owned(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.ptr()), 2));
  PyTuple_SET_ITEM(pair.ptr(), 0, first.inc_ref().ptr());
  PyTuple_SET_ITEM(pair.ptr(), 1, second.inc_ref().ptr());
#if PY_VERSION_HEX >= 0x030E0000
  reinterpret_cast<PyTupleObject*>(pair.ptr())->ob_hash = -1;  // not yet computed
#endif
  return pair;
}

// Stands in for calling such a type. A faulty call goes to its __new__, which names the fault.
inline PyObject* construct_pair(PyObject* type, PyObject* const* arguments, size_t flagged_count,
                                PyObject* keywords) {
  return result_or_error([&] {
    const Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    if (count == 2 && !keywords) return named_pair(type, arguments[0], arguments[1]);
    static const py::handle names_key = interned("_fields").release(),
                            defaults_key = interned("_field_defaults").release();
    const Object names = py::getattr(type, names_key), defaults = py::getattr(type, defaults_key);
    const Py_ssize_t named = keywords ? PyTuple_GET_SIZE(keywords) : 0;
    Py_ssize_t unused = count + named;
    const auto field = [&](int index) {
      if (index < count) return --unused, arguments[index];
      const Object name = item(names, index);
      for (int i = 0; i < named; ++i)
        if (item(keywords, i).is(name)) return --unused, arguments[count + i];
      return PyDict_GetItem(defaults.ptr(), name.ptr());
    };
    PyObject *first = field(0), *second = field(1);
    if (first && second && !unused) return named_pair(type, first, second);
    const Object bound = owned(PyMethod_New(py::getattr(type, "__new__").ptr(), type));
    return owned(PyObject_Vectorcall(bound.ptr(), arguments, count, keywords));
  });
}

}  // namespace streetform
