// The bijection between the open simplex of k shares o and v in R^(k-1):
//
//     o = softmax(v, 0)      v_i = log(o_i / o_k)      |det do / dv| = o_1 ... o_k
//
// Everything is in logarithms, which keeps it accurate near the boundary.
#pragma once

#include <Eigen/Core>
#include <cmath>

namespace streetform::sampling::simplex {

using In = const Eigen::Ref<const Eigen::ArrayXd>&;

inline Eigen::ArrayXd log_shares_from_real(In v) {
  Eigen::ArrayXd logs(v.size() + 1);
  logs << v, 0;
  logs -= logs.maxCoeff();
  return logs - std::log(logs.exp().sum());
}

// `Result` may be an array with its storage on the stack.
template <class Result = Eigen::ArrayXd>
Result real_from_log_shares(In logs) {
  return logs.head(logs.size() - 1) - logs[logs.size() - 1];
}

inline double log_jacobian(In log_shares) { return log_shares.sum(); }

}  // namespace streetform::sampling::simplex
