// A normalised mixture of Student-t densities: a Dirichlet-process mixture's posterior predictive.
#pragma once

#include <Eigen/Cholesky>
#include <numbers>
#include <stdexcept>
#include <vector>

namespace streetform::sampling {

class Mixture {
 public:
  struct Component {
    double weight, degrees_of_freedom;
    Eigen::VectorXd mean;
    Eigen::MatrixXd scale;
  };

  // The weights sum to 1, and the components have one dimension.
  explicit Mixture(const std::vector<Component>& components) {
    const Eigen::Index count = components.size(), d = components.at(0).mean.size();
    whiten_.resize(d, count * d), offset_.resize(count * d);
    log_scale_.resize(count), freedom_.resize(count);
    for (Eigen::Index i = 0; i < count; ++i) {
      const auto& [weight, nu, mean, scale] = components[i];
      const Eigen::LLT<Eigen::MatrixXd> factor(scale);
      if (factor.info() != Eigen::Success)
        throw std::invalid_argument("a mixture's scale matrix is not positive definite");
      const Eigen::MatrixXd inverse = factor.matrixL().solve(Eigen::MatrixXd::Identity(d, d));
      whiten_.middleCols(i * d, d) = inverse.transpose();
      offset_.segment(i * d, d) = inverse * mean;
      freedom_[i] = nu;
      log_scale_[i] = std::log(weight) + std::lgamma((nu + d) / 2) - std::lgamma(nu / 2) -
                      d / 2.0 * std::log(nu * std::numbers::pi) +
                      inverse.diagonal().array().log().sum();
    }
  }

  int dimension() const { return int(whiten_.rows()); }

  double log_density(const Eigen::Ref<const Eigen::VectorXd>& point) const {
    const Eigen::Index count = freedom_.size(), d = dimension();
    double top = -INFINITY, sum = 0;  // of the terms so far, over the largest of them
    for (Eigen::Index i = 0; i < count; ++i) {
      double distance = 0;
      for (Eigen::Index row = 0; row < d; ++row) {
        double white = -offset_[i * d + row];
        for (Eigen::Index j = 0; j <= row; ++j) white += whiten_(j, i * d + row) * point[j];
        distance += white * white;
      }
      const double term =
          log_scale_[i] - (freedom_[i] + d) / 2 * std::log(1 + distance / freedom_[i]);
      if (term > top)
        sum = sum * std::exp(top - term) + 1, top = term;
      else if (term > top - kNegligible)
        sum += std::exp(term - top);
    }
    return top + std::log(sum);
  }

 private:
  static constexpr double kNegligible = 37;  // exp(-37) is lost in rounding

  Eigen::MatrixXd whiten_;  // the components' inverse Cholesky factors, transposed, side by side
  Eigen::VectorXd offset_;
  Eigen::ArrayXd log_scale_, freedom_;
};

}  // namespace streetform::sampling
