// A normalised mixture of Student-t densities: a Dirichlet-process mixture's posterior predictive.
#pragma once

#include <Eigen/Core>
#include <span>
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
  explicit Mixture(const std::vector<Component>& components);

  int dimension() const { return dimension_; }

  double log_density(const Eigen::Ref<const Eigen::VectorXd>& point) const {
    return log_total_density({point.data(), size_t(dimension_)});
  }

  // The log of the sum of the densities at some points, which follow each other in `points`.
  double log_total_density(std::span<const double> points) const;

 private:
  int dimension_;
  // Components side by side, a few at a time. For each row of their inverse Cholesky factors: its
  // offset, and its entries up to the diagonal. Then the log scale, the power and 1 / freedom.
  std::vector<double> table_;
};

}  // namespace streetform::sampling
