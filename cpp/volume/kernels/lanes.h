// The widest float vector of the instruction set being compiled, and a brick's rows in such lanes.
// All of it has internal linkage, so that the linker cannot mix instruction sets.
#pragma once

#include "volume/kernels/kernels.h"

#if defined(__SSE2__)
// GCC 12 warns about the undefined vectors in its own AVX-512 header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#define SF_INLINE inline __attribute__((always_inline))

namespace streetform {
namespace {

#if defined(__AVX512F__)
#define SF_NATIVE(operation) _mm512_##operation##_ps
constexpr int kLanes = 16;
constexpr char kInstructionSet[] = "avx512";
#elif defined(__AVX2__)
#define SF_NATIVE(operation) _mm256_##operation##_ps
constexpr int kLanes = 8;
constexpr char kInstructionSet[] = "avx2";
#else
#if defined(__SSE2__)
#define SF_NATIVE(operation) _mm_##operation##_ps
#endif
constexpr int kLanes = 4;
constexpr char kInstructionSet[] = "portable";
#endif

using Vec = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Bits = uint32_t __attribute__((vector_size(4 * kLanes)));
typedef int32_t UnalignedInts __attribute__((vector_size(4 * kLanes), aligned(4)));
typedef float UnalignedVec __attribute__((vector_size(4 * kLanes), aligned(4)));

SF_INLINE Vec splat(float value) { return value - Vec{}; }
SF_INLINE Vec load(const float* from) { return *reinterpret_cast<const UnalignedVec*>(from); }
SF_INLINE Vec load(const int16_t* from) {
#if defined(__AVX512F__)
  return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(_mm256_loadu_si256((const __m256i*)from)));
#elif defined(__AVX2__)
  return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i*)from)));
#else
  return __builtin_convertvector(Ints{from[0], from[1], from[2], from[3]}, Vec);
#endif
}
// It may read the number after each.
SF_INLINE Ints gather(const uint16_t* from, Ints index) {
#if defined(__AVX512F__)
  return Ints(_mm512_i32gather_epi32(__m512i(index), from, 2)) & 0xffff;
#else
  for (int lane = 0; lane < kLanes; ++lane) index[lane] = from[index[lane]];
  return index;
#endif
}
SF_INLINE void store(float* to, Vec value) { *reinterpret_cast<UnalignedVec*>(to) = value; }

#if defined(SF_NATIVE)
SF_INLINE Vec max(Vec a, Vec b) { return SF_NATIVE(max)(a, b); }
SF_INLINE Vec min(Vec a, Vec b) { return SF_NATIVE(min)(a, b); }
SF_INLINE Vec sqrt(Vec a) { return SF_NATIVE(sqrt)(a); }
#else
SF_INLINE Vec max(Vec a, Vec b) { return a > b ? a : b; }
SF_INLINE Vec min(Vec a, Vec b) { return a < b ? a : b; }
SF_INLINE Vec sqrt(Vec a) {
  for (int lane = 0; lane < kLanes; ++lane) a[lane] = __builtin_sqrtf(a[lane]);
  return a;
}
#endif

// Good to about four digits.
SF_INLINE Vec rough_inverse_sqrt(Vec a) {
#if defined(__AVX512F__)
  return _mm512_rsqrt14_ps(a);
#elif defined(SF_NATIVE)
  return SF_NATIVE(rsqrt)(a);
#else
  return 1 / sqrt(a);
#endif
}

SF_INLINE Vec positive(Vec a) { return max(a, Vec{}); }

// `a` holds floats or vectors.
template <class Number>
SF_INLINE Vec dot(const Number* a, const Vec (&b)[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

SF_INLINE Ints lane_index() {
  constexpr int32_t kIndex[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Ints index;
  __builtin_memcpy(&index, kIndex, sizeof index);
  return index;
}

SF_INLINE Ints to_ints(Vec a) { return __builtin_convertvector(a, Ints); }
SF_INLINE Vec to_floats(Ints a) { return __builtin_convertvector(a, Vec); }

// Along an axis, for the voxels from `at` on, from their brick's lowest corner.
SF_INLINE Vec voxel_centres(int axis, int at) {
  return to_floats((lane_index() + at) >> (4 - 2 * axis) & 3) + 0.5f;
}

// Lanes of a and b, which are numbered on from a's.
SF_INLINE Vec shuffled(Vec a, Vec b, Ints index) {
#if defined(__clang__)
  Vec result;
  for (int lane = 0; lane < kLanes; ++lane)
    result[lane] = (index[lane] < kLanes ? a : b)[index[lane] % kLanes];
  return result;
#else
  return __builtin_shuffle(a, b, index);
#endif
}

// The lanes' sum, added pairwise.
SF_INLINE float sum(Vec a) {
#pragma GCC unroll 4
  for (int half = kLanes / 2; half > 0; half /= 2) a += shuffled(a, a, lane_index() ^ half);
  return a[0];
}

// A bit for each lane in which a > b.
SF_INLINE uint64_t lanes_above(Vec a, Vec b) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
#elif defined(SF_NATIVE)
  return SF_NATIVE(movemask)(Vec(a > b));
#else
  return uint64_t(sum(__builtin_convertvector((a > b) & (1 << lane_index()), Vec)));
#endif
}

// `value` in the voxels from `at` on whose bit is set, and zero in the others.
SF_INLINE Vec masked(Vec value, uint64_t voxels, int at) {
#if defined(__AVX512F__)
  return _mm512_maskz_mov_ps(__mmask16(voxels >> at), value);
#else
  return (int32_t(voxels >> at) & (1 << lane_index())) != 0 ? value : Vec{};
#endif
}

// A row's values one voxel further along an axis, which the next brick's row continues;
// next_row(at) loads that.
// They are shuffled from whole vectors: a load across two fresh stores would stall.
template <class Load>
SF_INLINE Vec load_next(const float* row, Load next_row, int axis, int at) {
  const int step = kStride[axis], last = (kSide - 1) * step;
  const Ints lane = lane_index();
  if (last < kLanes)
    return shuffled(load(row + at), next_row(at),
                    (lane & last) == last ? lane - last + kLanes : lane + step);
  const int jump = step > kLanes ? step : kLanes, end = kSide * step - jump;
  const Vec beyond = (at & end) == end ? next_row(at - end) : load(row + at + jump);
  return step >= kLanes ? beyond : shuffled(load(row + at), beyond, lane + step);
}

template <class Load>
SF_INLINE Vec load_previous(const float* row, Load previous_row, int axis, int at) {
  const int step = kStride[axis], last = (kSide - 1) * step;
  const Ints lane = lane_index();
  if (last < kLanes)
    return shuffled(load(row + at), previous_row(at),
                    (lane & last) == 0 ? lane + last + kLanes : lane - step);
  const int jump = step > kLanes ? step : kLanes, end = kSide * step - jump;
  const Vec before = (at & end) == 0 ? previous_row(at + end) : load(row + at - jump);
  return step >= kLanes ? before : shuffled(before, load(row + at), lane + kLanes - step);
}

}  // namespace
}  // namespace streetform
