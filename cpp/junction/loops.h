// The likelihood's hottest loops. They are cloned per instruction set, so they use no Eigen.
#pragma once

#include <cstdint>  // defines __GLIBC__

#if defined(__x86_64__) && defined(__GLIBC__)
#define SF_CLONED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define SF_CLONED
#endif

namespace streetform::junction {

constexpr int kLayerBlock = 16;

// out = max(0, matrix * (in, 1)). The matrix is column-major, and `outputs` whole blocks.
void apply_layer(const float* matrix, int outputs, int inputs, const float* in, float* out);

// The same for one block of outputs and two inputs, whose length is a multiple of 4.
void apply_layer_twice(const float* matrix, int inputs, const float* first, const float* second,
                       float* first_out, float* second_out);

// The part of a summed-area table between two fractional rows, each given by the row before it
// and the share of the way to the next, `stride` further on. `count` is whole blocks.
void rows_between(const float* near, float near_share, const float* far, float far_share,
                  int stride, int count, float* out);

// In place: a square root that is linear near zero, where it would magnify rounding.
void soft_roots(float* values, int count);

}  // namespace streetform::junction
