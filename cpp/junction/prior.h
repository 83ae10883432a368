// The normalised prior over layouts.
#pragma once

#include <vector>

#include "junction/layout.h"
#include "sampling/mixture.h"

namespace streetform::junction {

struct Prior {
  // Both by arm count, from kFewestArms.
  std::vector<double> count_probability;
  std::vector<sampling::Mixture> angles;  // over the simplex's real coordinates
  // Log widths are normal: a part that a junction's arms share, and a part for each.
  double log_width, shared_deviation, own_deviation;

  // Of the arm count and the headings.
  double log_headings(const Layout& layout) const;
  double log_widths(const Layout& layout) const;
};

}  // namespace streetform::junction
