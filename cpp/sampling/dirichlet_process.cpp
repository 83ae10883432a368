#include "sampling/dirichlet_process.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "sampling/kernels.h"

namespace streetform::sampling {
namespace {

constexpr double kBaseFreedom = 3;  // of an empty cluster's predictive
constexpr double kLeastSpread = 1e-8;
constexpr int kUnplaced = -1;
const double kLogPi = std::log(std::numbers::pi);

// std::lgamma writes a global sign, on which threads would race.
double log_gamma(double x) {
  int sign;
  return lgamma_r(x, &sign);
}

}  // namespace

Cluster::Cluster(int dimension, double spread)
    : sum_(Eigen::VectorXd::Zero(dimension)),
      products_(Eigen::MatrixXd::Zero(dimension, dimension)),
      factor_(products_),
      white_(dimension) {
  refresh(spread);
}

double Cluster::freedom() const { return kBaseFreedom + size_; }
double Cluster::widening() const { return (1 + 1 / (spread_ + size_)) / freedom(); }

void Cluster::count_in(Point point, int sign) {
  size_ += sign;
  sum_ += sign * point;
  products_.triangularView<Eigen::Lower>() += (sign * point).lazyProduct(point.transpose());
  if (size_ == 0) sum_.setZero(), products_.setZero();
}

void Cluster::refresh(double spread) {
  const double d = sum_.size(), nu = freedom();
  spread_ = spread;
  mean_ = sum_ / (spread + size_);
  factor_.triangularView<Eigen::Lower>() = products_ - sum_.lazyProduct(mean_.transpose());
  factor_.diagonal().array() += kBaseFreedom * spread;
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> in_place(factor_);
  log_determinant_ = 2 * factor_.diagonal().array().log().sum();
  log_peak_ = log_gamma((nu + d) / 2) - log_gamma(nu / 2) - log_determinant_ / 2 -
              d / 2 * (kLogPi + std::log(nu * widening()));
}

double Cluster::log_predictive(Point point) const {
  const Eigen::Index d = sum_.size();
  double distance = 0;
  for (Eigen::Index i = 0; i < d; ++i) {
    double rest = point[i] - mean_[i];
    for (Eigen::Index j = 0; j < i; ++j) rest -= factor_(i, j) * white_[j];
    white_[i] = rest / factor_(i, i);
    distance += white_[i] * white_[i];
  }
  return log_peak_ - (freedom() + d) / 2 * std::log(1 + distance / (freedom() * widening()));
}

double Cluster::log_marginal() const {
  const double d = sum_.size(), before = kBaseFreedom + d - 1, after = before + size_;
  double sum = d / 2 * (std::log(spread_ / (spread_ + size_)) - size_ * kLogPi) +
               before * d / 2 * std::log(kBaseFreedom * spread_) - after / 2 * log_determinant_;
  for (int i = 0; i < d; ++i) sum += log_gamma((after - i) / 2) - log_gamma((before - i) / 2);
  return sum;
}

Mixture::Component Cluster::predictive(double weight) const {
  return {weight, freedom(), mean_, widening() * factor_.lazyProduct(factor_.transpose())};
}

DirichletProcess::DirichletProcess(Eigen::MatrixXd points, uint64_t seed)
    : points_(std::move(points)), random_(seed, 0), labels_(points_.cols(), kUnplaced) {
  gibbs_sweep();
}

void DirichletProcess::count_in(Cluster& cluster, int point, int sign) const {
  cluster.count_in(points_.col(point), sign);
  cluster.refresh(spread_);
}

int DirichletProcess::vacancy() {
  const int index = std::ranges::find(clusters_, 0, &Cluster::size) - clusters_.begin();
  if (index == std::ssize(clusters_)) clusters_.push_back(empty());
  return index;
}

// Algorithm 3 of Neal (2000).
void DirichletProcess::gibbs_sweep() {
  std::vector<double> chances;
  for (int i = 0; i < std::ssize(labels_); ++i) {
    if (labels_[i] != kUnplaced) count_in(clusters_[labels_[i]], i, -1);
    const int fresh = vacancy(), count = clusters_.size();
    chances.assign(count, -INFINITY);
    for (int c = 0; c < count; ++c)
      if (clusters_[c].size() > 0 || c == fresh)
        chances[c] = clusters_[c].log_predictive(points_.col(i));
    const double top = std::ranges::max(chances);
    double total = 0;
    for (int c = 0; c < count; ++c) {
      chances[c] = (c == fresh ? concentration_ : clusters_[c].size()) * std::exp(chances[c] - top);
      total += chances[c];
    }
    labels_[i] = random_.choose(chances, total);
    count_in(clusters_[labels_[i]], i, 1);
  }
}

// Two points seed two parts, and the other points of their clusters join one or the other in a
// random order (Dahl 2003). A merge needs the chance that this would have made the present parts.
void DirichletProcess::split_or_merge() {
  const int count = labels_.size();
  if (count < 2) return;
  const int first = random_.index(count), second = (first + 1 + random_.index(count - 1)) % count;
  const int kept = labels_[first], other = labels_[second];
  const bool splitting = kept == other;

  std::vector<int> rest, moved{second};
  for (int i = 0; i < count; ++i)
    if (i != first && i != second && (labels_[i] == kept || labels_[i] == other)) {
      rest.push_back(i);
      std::swap(rest.back(), rest[random_.index(rest.size())]);
    }

  Cluster parts[2] = {empty(), empty()}, whole = empty();
  const auto place = [&](int point, bool side) {
    count_in(parts[side], point, 1);
    whole.count_in(points_.col(point), 1);
  };
  place(first, false), place(second, true);
  double log_proposal = 0;
  for (const int i : rest) {
    const double log_odds = std::log(double(parts[1].size()) / parts[0].size()) +
                            parts[1].log_predictive(points_.col(i)) -
                            parts[0].log_predictive(points_.col(i));
    const double log_total = std::max(log_odds, 0.0) + std::log1p(std::exp(-std::abs(log_odds)));
    const bool side = splitting ? random_.uniform() > std::exp(-log_total) : labels_[i] == other;
    log_proposal += (side ? log_odds : 0) - log_total;
    place(i, side);
    if (side) moved.push_back(i);
  }
  whole.refresh(spread_);

  const auto score = [&](const Cluster& cluster) {
    return std::log(concentration_) + log_gamma(cluster.size()) + cluster.log_marginal();
  };
  const double log_split = score(parts[0]) + score(parts[1]) - score(whole) - log_proposal;
  if (!accept(splitting ? log_split : -log_split, random_)) return;
  const int target = splitting ? vacancy() : kept;
  for (const int i : moved) labels_[i] = target;
  clusters_[kept] = splitting ? parts[0] : whole;
  clusters_[splitting ? target : other] = splitting ? parts[1] : empty();
}

// Random walks on the logarithms, with steps that shrink as more clusters pin them down.
void DirichletProcess::move_hyperparameters() {
  const double used = clusters_.size() - std::ranges::count(clusters_, 0, &Cluster::size);
  const auto walk = [&](double& value, auto log_target) {
    const double proposal = value * std::exp(2 / std::sqrt(used) * random_.normal());
    if (accept(log_target(proposal) - log_target(value), random_)) value = proposal;
  };
  walk(concentration_, [&](double alpha) {
    return (used + 1) * std::log(alpha) - alpha + log_gamma(alpha) -
           log_gamma(alpha + labels_.size());
  });
  walk(spread_, [&](double spread) -> double {
    if (spread < kLeastSpread || spread > 1) return -INFINITY;
    double sum = std::log(spread) / 2;
    for (Cluster& cluster : clusters_) cluster.refresh(spread), sum += cluster.log_marginal();
    return sum;
  });
  // Counting afresh sheds the rounding errors of taking points out.
  std::ranges::fill(clusters_, empty());
  for (int i = 0; i < std::ssize(labels_); ++i) clusters_[labels_[i]].count_in(points_.col(i), 1);
  for (Cluster& cluster : clusters_) cluster.refresh(spread_);
}

std::vector<Mixture::Component> DirichletProcess::predictive() const {
  const double total = labels_.size() + concentration_;
  std::vector<Mixture::Component> components;
  for (const Cluster& cluster : clusters_)
    if (cluster.size() > 0) components.push_back(cluster.predictive(cluster.size() / total));
  components.push_back(empty().predictive(concentration_ / total));
  return components;
}

}  // namespace streetform::sampling
