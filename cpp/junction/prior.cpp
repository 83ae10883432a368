#include "junction/prior.h"

#include "sampling/simplex.h"

namespace streetform::junction {

// A share of a turn. The mixtures' heavy tails have a pole where two arms coincide.
constexpr double kLeastGap = 1e-4;
// Metres. It cuts off no mass to speak of, and keeps the likelihood's floats from overflowing.
constexpr double kWidest = 500;

// With g the density of the gaps, averaged over the k choices of a first arm, and a uniform
// rotation, the unordered headings have the density k g / (2 pi)^k.
double Prior::log_headings(const Layout& layout) const {
  namespace simplex = sampling::simplex;
  const int k = layout.count;
  std::array<double, kMostArms + 1> turns;
  for (int i = 0; i < k; ++i) {  // sorted by insertion
    const double turn = wrapped(layout.arms[i].heading) / (2 * kPi);
    int at = i;
    for (; at > 0 && turns[at - 1] > turn; --at) turns[at] = turns[at - 1];
    turns[at] = turn;
  }
  turns[k] = turns[0] + 1;
  using Few = Eigen::Array<double, Eigen::Dynamic, 1, 0, kMostArms * kMostArms, 1>;
  Few logs(2 * k), points(k * (k - 1));
  double orders = 1;
  for (int i = 0; i < k; ++i) {
    if (!(turns[i + 1] - turns[i] > kLeastGap)) return -INFINITY;
    logs[i] = logs[k + i] = std::log(turns[i + 1] - turns[i]), orders *= (i + 1) * 2 * kPi;
  }
  for (int first = 0; first < k; ++first)
    points.segment(first * (k - 1), k - 1) =
        simplex::real_from_log_shares<Few>(logs.segment(first, k));
  return angles[k - kFewestArms].log_total_density({points.data(), size_t(points.size())}) +
         std::log(count_probability[k - kFewestArms] / orders) -
         simplex::log_jacobian(logs.head(k));
}

double Prior::log_widths(const Layout& layout) const {
  const int k = layout.count;
  double sum = 0, squares = 0;
  for (int i = 0; i < k; ++i) {
    if (!(layout.arms[i].width > 0 && layout.arms[i].width < kWidest)) return -INFINITY;
    const double offset = std::log(layout.arms[i].width) - log_width;
    sum += offset, squares += offset * offset;
  }
  // The covariance has the eigenvalue `together` along (1, ..., 1), and `own` across it.
  const double own = own_deviation * own_deviation;
  const double together = own + k * shared_deviation * shared_deviation;
  return log_normal(sum * sum / k, std::sqrt(together), 1) +
         log_normal(squares - sum * sum / k, own_deviation, k - 1) - (sum + k * log_width);
}

}  // namespace streetform::junction
