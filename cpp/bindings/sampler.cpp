#include "bindings/common.h"

namespace streetform {

void bind_sampler(py::module_) {}

}  // namespace streetform
