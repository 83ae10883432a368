// Plain loops that are compiled once per instruction set and chosen at run time. They use no Eigen,
// which must be compiled under one set of flags only.
#pragma once

#include <bit>
#include <cstdint>  // defines __GLIBC__
#include <numbers>
#include <type_traits>

#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
#define SF_CLONED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && defined(__GLIBC__)
#define SF_CLONED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define SF_CLONED
#endif

// For what a cloned loop calls, so that it takes on the loop's instruction set.
#define SF_IN_CLONE inline __attribute__((always_inline))

// Functions without branches or calls, so that a loop over them vectorises.
namespace streetform::cloned {

constexpr int kBlock = 16;  // floats in the widest vector

template <class Real>
SF_IN_CLONE Real min(Real a, Real b) {
  return a < b ? a : b;
}

template <class Real>
SF_IN_CLONE Real max(Real a, Real b) {
  return a > b ? a : b;
}

SF_IN_CLONE float clamp(float value, float low, float high) { return min(max(value, low), high); }

// By masks, where the compiler would make a branch of many choices by one condition.
template <class Number>
SF_IN_CLONE Number select(bool first, Number a, Number b) {
  const int32_t one = __builtin_bit_cast(int32_t, a), other = __builtin_bit_cast(int32_t, b);
  return __builtin_bit_cast(Number, other ^ ((one ^ other) & -int32_t(first)));
}

// A block of entries from a table of two blocks, by the indices' lowest bits. All are aligned.
template <class Number>
SF_IN_CLONE void look_up(const Number (&table)[2 * kBlock], const int* indices, Number* found) {
#if __has_builtin(__builtin_shuffle)
  using Block = int __attribute__((vector_size(4 * kBlock), may_alias));
  const auto* halves = reinterpret_cast<const Block*>(table);
  *reinterpret_cast<Block*>(found) =
      __builtin_shuffle(halves[0], halves[1], *reinterpret_cast<const Block*>(indices));
#else
  for (int i = 0; i < kBlock; ++i) found[i] = table[indices[i] & (2 * kBlock - 1)];
#endif
}

// 64 bytes that are 0 or 1, as the bits of a word.
SF_IN_CLONE uint64_t packed(const uint8_t* flags) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t bits = 0;
#pragma GCC unroll 8
  for (int at = 0; at < 64; at += 8) {
    uint64_t eight;
    __builtin_memcpy(&eight, flags + at, 8);
    bits |= eight * 0x0102040810204080 >> 56 << at;
  }
  return bits;
}

// Of a positive, finite number, to about the type's precision.
template <class Real>
SF_IN_CLONE Real log(Real value) {
  constexpr bool kWide = sizeof(Real) == 8;
  using Bits = std::conditional_t<kWide, uint64_t, uint32_t>;
  constexpr int kShift = kWide ? 52 : 23, kBias = kWide ? 1023 : 127, kTerms = kWide ? 10 : 4;
  constexpr Bits kOne = Bits(kBias) << kShift, kWhole = Bits(kBias + kShift) << kShift;
  constexpr Bits kLeast = __builtin_bit_cast(Bits, Real(std::numbers::sqrt2 / 2));
  // value = 2^power * rest, with the rest within a factor of sqrt(2) of 1.
  const Bits bits = __builtin_bit_cast(Bits, value), biased = (bits + (kOne - kLeast)) >> kShift;
  const Real rest = __builtin_bit_cast(Real, Bits(bits + kOne - (biased << kShift)));
  const Real power =
      __builtin_bit_cast(Real, Bits(kWhole | biased)) - Real((1ll << kShift) + kBias);
  const Real ratio = (rest - 1) / (rest + 1);
  Real series = 0;  // of 2 atanh(ratio) / ratio
#pragma GCC unroll 16
  for (int n = kTerms - 1; n >= 0; --n) series = series * (ratio * ratio) + Real(2.0 / (2 * n + 1));
  return power * std::numbers::ln2_v<Real> + ratio * series;
}

// Of a number up to 700. Below -700 it gives exp(-700).
SF_IN_CLONE double exp(double value) {
  constexpr double kRounding = 0x1.8p52;  // a sum with it has the nearest integer in its low bits
  value = max(value, -700.0);
  const double power = value * std::numbers::log2e + kRounding;
  const double rest = value - (power - kRounding) * std::numbers::ln2;
  double series = 0, term = 1 / 479001600.0;  // 1 / 12!
#pragma GCC unroll 16
  for (int n = 12; n >= 0; term *= n--) series = series * rest + term;
  return series * __builtin_bit_cast(double, (__builtin_bit_cast(uint64_t, power) + 1023) << 52);
}

}  // namespace streetform::cloned
