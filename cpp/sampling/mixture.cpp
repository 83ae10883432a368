#include "sampling/mixture.h"

#include <Eigen/Cholesky>
#include <stdexcept>

#include "common/cloned.h"

namespace streetform::sampling {
namespace {

constexpr int kSide = 8;             // components side by side
constexpr double kNothing = -1e300;  // the log scale of those that fill the last block
constexpr double kFarthest = 1e300;

int rows_of_block(int d) { return d * (d + 3) / 2 + 3; }

// Each component's log density at each point, and from those the log of the total. The stages are
// loops of their own, so that their long chains of operations overlap.
SF_CLONED double log_total(const double* table, int blocks, int d, const double* points, int count,
                           double* terms) {
  using Side = double __attribute__((vector_size(8 * kSide), aligned(8), may_alias));
  const int size = count * blocks * kSide;
  const Side* at = reinterpret_cast<const Side*>(table);
  for (int block = 0; block < blocks; ++block, at += 3) {
    const Side* first = at;
    Side* distances = reinterpret_cast<Side*>(terms) + block * count;
    for (int point = 0; point < count; ++point) {
      Side distance = {};
      at = first;
      for (int row = 0; row < d; ++row) {
        Side white = *at++;
        for (int j = 0; j <= row; ++j) white += *at++ * points[point * d + j];
        distance += white * white;
      }
      distances[point] = 1 + distance * at[2];
    }
    const double* constants = reinterpret_cast<const double*>(at);
    double* term = reinterpret_cast<double*>(distances);
    for (int point = 0; point < count; ++point, term += kSide)
#pragma omp simd simdlen(kSide)
      for (int i = 0; i < kSide; ++i)
        term[i] =
            constants[i] - constants[kSide + i] * cloned::log(cloned::min(term[i], kFarthest));
  }
  double top = kNothing, sum = 0;
#pragma omp simd reduction(max : top) simdlen(kSide)
  for (int i = 0; i < size; ++i) top = cloned::max(top, terms[i]);
#pragma omp simd reduction(+ : sum) simdlen(kSide)
  for (int i = 0; i < size; ++i) sum += cloned::exp(terms[i] - top);
  return top + cloned::log(sum);
}

}  // namespace

Mixture::Mixture(const std::vector<Component>& components)
    : dimension_(int(components.at(0).mean.size())) {
  const int d = dimension_, count = int(components.size()), rows = rows_of_block(d);
  table_.resize((count + kSide - 1) / kSide * kSide * rows);
  for (int i = 0; i < std::ssize(table_) / rows; ++i) {
    Eigen::Map<Eigen::VectorXd, 0, Eigen::InnerStride<kSide>> column(
        &table_[i / kSide * kSide * rows + i % kSide], rows);
    column[rows - 3] = kNothing;
    if (i >= count) continue;
    const auto& [weight, nu, mean, scale] = components[i];
    const Eigen::LLT<Eigen::MatrixXd> factor(scale);
    if (factor.info() != Eigen::Success)
      throw std::invalid_argument("a mixture's scale matrix is not positive definite");
    const Eigen::MatrixXd inverse = factor.matrixL().solve(Eigen::MatrixXd::Identity(d, d));
    for (int row = 0, at = 0; row < d; at += ++row + 1)
      column.segment(at, row + 2) << -inverse.row(row).dot(mean),
          inverse.row(row).head(row + 1).transpose();
    const double log_scale = std::log(weight) + std::lgamma((nu + d) / 2) - std::lgamma(nu / 2) -
                             d / 2.0 * std::log(nu * std::numbers::pi) +
                             inverse.diagonal().array().log().sum();
    column.tail<3>() << log_scale, (nu + d) / 2, 1 / nu;
  }
}

double Mixture::log_total_density(std::span<const double> points) const {
  const int blocks = int(table_.size()) / kSide / rows_of_block(dimension_);
  const int count = int(points.size()) / dimension_;
  thread_local std::vector<double> terms;
  terms.resize(std::max<size_t>(terms.size(), count * blocks * kSide));
  return log_total(table_.data(), blocks, dimension_, points.data(), count, terms.data());
}

}  // namespace streetform::sampling
