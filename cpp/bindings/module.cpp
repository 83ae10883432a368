// The private module streetform._core.
#include <pthread.h>

#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include "bindings/common.h"
#include "common/pool.h"
#include "volume/kernels/kernels.h"

PYBIND11_MODULE(_core, module) {
  namespace py = pybind11;
  // The core throws std::invalid_argument for what is the input's fault.
  py::register_local_exception_translator([](std::exception_ptr error) {
    try {
      if (error) std::rethrow_exception(error);
    } catch (const std::invalid_argument& bad) {
      py::set_error(py::module_::import("streetform.errors").attr("InputError"), bad.what());
    }
  });
  // A forked child would wait for ever on OpenMP threads that it does not have.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

  module.def("threads", omp_get_max_threads);
  module.def("set_threads", omp_set_num_threads, "For work that is started on this thread.");
  module.def(
      "trim_memory",
      [] {
#if defined(__GLIBC__)
        malloc_trim(0);  // one thread's freed memory is otherwise of no use to the others
#endif
      },
      pybind11::call_guard<pybind11::gil_scoped_release>());
  module.def("keep_memory", streetform::Pool::keep_more);
  module.def("instruction_set", [] { return streetform::kernels().name; });
  streetform::bind_solver(module);
  streetform::bind_reconstruction(module);
  streetform::bind_clusters(module);
  streetform::bind_sampler(module.def_submodule("sampler"));
  streetform::bind_mixture(module.def_submodule("mixture"));
  streetform::bind_junction(module.def_submodule("junction"));
}
