// The gradient that the likelihood's weights are learned by.
#pragma once

#include "junction/posterior.h"

namespace streetform::junction {

// The derivative of log P(truth | evidence): that of the truth's score, less the samples' mean.
Weights contrast(const Posterior& posterior, const Layout& truth, std::span<const Layout> samples);

}  // namespace streetform::junction
