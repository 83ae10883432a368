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
    whiten_.resize(count * d, d), offset_.resize(count * d);
    log_scale_.resize(count), freedom_.resize(count);
    for (Eigen::Index i = 0; i < count; ++i) {
      const auto& [weight, nu, mean, scale] = components[i];
      const Eigen::LLT<Eigen::MatrixXd> factor(scale);
      if (factor.info() != Eigen::Success)
        throw std::invalid_argument("a mixture's scale matrix is not positive definite");
      const Eigen::MatrixXd inverse = factor.matrixL().solve(Eigen::MatrixXd::Identity(d, d));
      whiten_(Eigen::seqN(i, d, count), Eigen::all) = inverse;
      offset_(Eigen::seqN(i, d, count)) = inverse * mean;
      freedom_[i] = nu;
      log_scale_[i] = std::log(weight) + std::lgamma((nu + d) / 2) - std::lgamma(nu / 2) -
                      d / 2.0 * std::log(nu * std::numbers::pi) +
                      inverse.diagonal().array().log().sum();
    }
  }

  int dimension() const { return int(whiten_.cols()); }

  double log_density(const Eigen::Ref<const Eigen::VectorXd>& point) const {
    const Eigen::VectorXd white = whiten_ * point - offset_;
    Eigen::ArrayXd terms = white.reshaped(freedom_.size(), dimension()).rowwise().squaredNorm();
    terms = log_scale_ - (freedom_ + dimension()) / 2 * (1 + terms / freedom_).log();
    const double top = terms.maxCoeff();
    return top > -INFINITY ? top + std::log((terms - top).exp().sum()) : top;
  }

 private:
  Eigen::MatrixXd whiten_;  // the components' inverse Cholesky factors, with their rows interleaved
  Eigen::VectorXd offset_;
  Eigen::ArrayXd log_scale_, freedom_;
};

}  // namespace streetform::sampling
