#include "junction/loops.h"

namespace streetform::junction {

SF_CLONED void apply_layer(const float* matrix, int outputs, int inputs, const float* in,
                           float* out) {
  constexpr int kSums = 4;  // independent ones hide the additions' latency
  for (int first = 0; first < outputs; first += kLayerBlock, matrix += kLayerBlock) {
    float sums[kSums][kLayerBlock] = {};
    const auto add = [&](int sum, int column, float input) {
#pragma omp simd simdlen(kLayerBlock)
      for (int i = 0; i < kLayerBlock; ++i) sums[sum][i] += matrix[column * outputs + i] * input;
    };
    int column = 0;
    for (; column + kSums <= inputs; column += kSums)
#pragma GCC unroll 4
      for (int sum = 0; sum < kSums; ++sum) add(sum, column + sum, in[column + sum]);
    for (; column < inputs; ++column) add(0, column, in[column]);
    add(1, inputs, 1);
#pragma omp simd
    for (int i = 0; i < kLayerBlock; ++i) {
      const float total = (sums[0][i] + sums[1][i]) + (sums[2][i] + sums[3][i]);
      out[first + i] = total > 0 ? total : 0;
    }
  }
}

SF_CLONED void apply_layer_twice(const float* matrix, int inputs, const float* first,
                                 const float* second, float* first_out, float* second_out) {
  constexpr int kSums = 4;
  float a[kSums][kLayerBlock] = {}, b[kSums][kLayerBlock] = {};
  for (int column = 0; column < inputs; column += kSums)
#pragma GCC unroll 4
    for (int sum = 0; sum < kSums; ++sum) {
      const float x = first[column + sum], y = second[column + sum];
      const float* weights = matrix + (column + sum) * kLayerBlock;
#pragma omp simd simdlen(kLayerBlock)
      for (int i = 0; i < kLayerBlock; ++i)
        a[sum][i] += weights[i] * x, b[sum][i] += weights[i] * y;
    }
#pragma omp simd simdlen(kLayerBlock)
  for (int i = 0; i < kLayerBlock; ++i) {
    const float bias = matrix[inputs * kLayerBlock + i];
    const float x = (a[0][i] + a[1][i]) + (a[2][i] + a[3][i]) + bias;
    const float y = (b[0][i] + b[1][i]) + (b[2][i] + b[3][i]) + bias;
    first_out[i] = x > 0 ? x : 0, second_out[i] = y > 0 ? y : 0;
  }
}

SF_CLONED void rows_between(const float* near, float near_share, const float* far, float far_share,
                            int stride, int count, float* out) {
#pragma omp simd simdlen(kLayerBlock)
  for (int i = 0; i < count / kLayerBlock * kLayerBlock; ++i)
    out[i] = far[i] - near[i] + far_share * (far[i + stride] - far[i]) -
             near_share * (near[i + stride] - near[i]);
}

SF_CLONED void soft_roots(float* values, int count) {
#pragma omp simd
  for (int i = 0; i < count; ++i)
    values[i] = 2 * __builtin_sqrtf((values[i] > 0 ? values[i] : 0) + 0.01f) - 0.2f;
}

}  // namespace streetform::junction
