// Chooses the kernels' instruction set at run time.
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "volume/kernels/kernels.h"

namespace streetform {

extern const Kernels portable_kernels, avx2_kernels, avx512_kernels;

namespace {

const Kernels& choose() {
  std::vector<const Kernels*> usable{&portable_kernels};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    usable.push_back(&avx2_kernels);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
    usable.push_back(&avx512_kernels);
#endif
  const char* wanted = std::getenv("STREETFORM_SIMD");
  if (!wanted || !*wanted) return *usable.back();
  std::string names;
  for (const Kernels* candidate : usable) {
    if (candidate->name == std::string(wanted)) return *candidate;
    names += std::string(" ") + candidate->name;
  }
  throw std::invalid_argument("STREETFORM_SIMD is " + std::string(wanted) +
                              ", but this processor runs only:" + names);
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace streetform
