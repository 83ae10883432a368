#include "bindings/common.h"

namespace streetform {

void bind_junction(py::module_) {}

}  // namespace streetform
