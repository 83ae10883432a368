#include "bindings/common.h"

namespace streetform {

void bind_mixture(py::module_) {}

}  // namespace streetform
