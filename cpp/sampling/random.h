// Seeded random streams. They give the same numbers with every standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <span>
#include <utility>

namespace streetform::sampling {

class Random {
 public:
  // Streams of one seed are independent.
  Random(uint64_t seed, uint64_t stream) {
    std::seed_seq words{seed & 0xffffffff, seed >> 32, stream & 0xffffffff, stream >> 32};
    bits_.seed(words);
  }

  // On the open interval (0, 1).
  double uniform() { return (double(bits_() >> 12) + 0.5) * 0x1p-52; }
  int index(int count) { return int(uniform() * count); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  // Two independent ones, for less than the cost of one.
  std::pair<double, double> normal_pair() {
    for (;;) {
      const double x = 2 * uniform() - 1, y = 2 * uniform() - 1, square = x * x + y * y;
      if (square >= 1) continue;
      const double scale = std::sqrt(-2 * std::log(square) / square);
      return {x * scale, y * scale};
    }
  }

  // An index, with chances in proportion to `weights`, whose sum is `total` > 0.
  int choose(std::span<const double> weights, double total) {
    double left = total * uniform();
    int chosen = 0;
    for (int i = 0; i < int(weights.size()) && left > 0; ++i)
      if (weights[i] > 0) chosen = i, left -= weights[i];
    return chosen;
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace streetform::sampling
