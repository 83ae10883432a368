// Samples the partitions of a Dirichlet-process mixture of Gaussians, with the clusters' means and
// covariances integrated out. For points of d coordinates with mean 0 and variance 1:
//
//     concentration ~ Exponential(1)        covariance ~ inverse-Wishart(d + 2, 3 spread I)
//     sqrt(spread) ~ U(1e-4, 1)             mean ~ N(0, covariance / spread)
//
// So `spread` is a typical cluster's variance, and at any spread the means cover the data.
#pragma once

#include <vector>

#include "sampling/mixture.h"
#include "sampling/random.h"

namespace streetform::sampling {

// The Normal-inverse-Wishart posterior of some points.
class Cluster {
 public:
  using Point = const Eigen::Ref<const Eigen::VectorXd>&;

  Cluster(int dimension, double spread);

  // Adds the point (sign 1) or takes it out (-1). Call `refresh` before asking for a density.
  void count_in(Point point, int sign);
  void refresh(double spread);

  int size() const { return size_; }
  double log_predictive(Point point) const;
  double log_marginal() const;  // of all its points together
  Mixture::Component predictive(double weight) const;

 private:
  double freedom() const;
  double widening() const;  // the predictive's scale matrix over the posterior's

  int size_ = 0;
  Eigen::VectorXd sum_, mean_;
  Eigen::MatrixXd products_, factor_;  // lower triangles: sum of x x^T; the posterior's Cholesky
  double spread_, log_determinant_, log_peak_;
  mutable Eigen::VectorXd white_;
};

// Each of the three moves leaves the posterior invariant.
class DirichletProcess {
 public:
  // A point per column.
  DirichletProcess(Eigen::MatrixXd points, uint64_t seed);

  void gibbs_sweep();
  void split_or_merge();
  void move_hyperparameters();

  // A number per point, equal within a cluster.
  const std::vector<int>& labels() const { return labels_; }
  // The density of one more point: a component per cluster, and lastly one for a new cluster.
  std::vector<Mixture::Component> predictive() const;

 private:
  Cluster empty() const { return {int(points_.rows()), spread_}; }
  void count_in(Cluster& cluster, int point, int sign) const;
  int vacancy();

  Eigen::MatrixXd points_;
  Random random_;
  double concentration_ = 1, spread_ = 0.02;
  std::vector<int> labels_;
  std::vector<Cluster> clusters_;  // some are vacant
};

}  // namespace streetform::sampling
