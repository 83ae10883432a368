#include "junction/prior.h"

#include <algorithm>

#include "sampling/simplex.h"

namespace streetform::junction {

// A share of a turn. The mixtures' heavy tails have a pole where two arms coincide.
constexpr double kLeastGap = 1e-4;

// With g the density of the gaps, averaged over the k choices of a first arm, and a uniform
// rotation, the unordered headings have the density k g / (2 pi)^k.
double Prior::log_headings(const Layout& layout) const {
  namespace simplex = sampling::simplex;
  const int k = layout.count;
  using Few = Eigen::Array<double, Eigen::Dynamic, 1, 0, 32, 1>;
  Few turns = Few::Zero(k + 1), logs(2 * k), terms(k);
  for (int i = 0; i < k; ++i) turns[i] = wrapped(layout.arms[i].heading) / (2 * kPi);
  std::sort(turns.begin(), turns.end() - 1);
  turns[k] = turns[0] + 1;
  logs.tail(k) = logs.head(k) = (turns.tail(k) - turns.head(k)).log();
  if (!(logs > std::log(kLeastGap)).all()) return -INFINITY;
  for (int first = 0; first < k; ++first)
    terms[first] = angles[k - kFewestArms].log_density(
        simplex::real_from_log_shares<Few>(logs.segment(first, k)).matrix());
  double orders = 1;
  for (int i = 1; i <= k; ++i) orders *= i * 2 * kPi;
  const double top = terms.maxCoeff();
  return top + std::log(count_probability[k - kFewestArms] * (terms - top).exp().sum() / orders) -
         simplex::log_jacobian(logs.head(k));
}

double Prior::log_widths(const Layout& layout) const {
  const int k = layout.count;
  double sum = 0, squares = 0;
  for (int i = 0; i < k; ++i) {
    if (!(layout.arms[i].width > 0)) return -INFINITY;
    const double offset = std::log(layout.arms[i].width) - log_width;
    sum += offset, squares += offset * offset;
  }
  // The covariance has the eigenvalue `together` along (1, ..., 1), and `own` across it.
  const double own = own_deviation * own_deviation;
  const double together = own + k * shared_deviation * shared_deviation;
  return log_normal(sum / std::sqrt(k), std::sqrt(together)) +
         (k - 1) * log_normal(0, own_deviation) - (squares - sum * sum / k) / (2 * own) -
         (sum + k * log_width);
}

}  // namespace streetform::junction
