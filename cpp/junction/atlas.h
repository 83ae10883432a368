// A rough copy of the posterior, fitted to samples: a chart for each group of like layouts.
#pragma once

#include <vector>

#include "junction/chart.h"

namespace streetform::junction {

// For each arm of a chart, its place in a layout's list.
using Order = std::array<int, kMostArms>;

// A layout belongs to the chart of the nearest reference with as many arms.
class Atlas {
 public:
  struct Place {
    int chart = -1;  // if no chart has that many arms
    Order order{};

    bool operator==(const Place&) const = default;
  };

  Atlas(std::span<const Layout> samples, bool has_observer);

  Place locate(const Layout& layout) const;
  bool covers(int arms) const { return covered_[arms]; }
  int arms(int chart) const { return references_[chart].layout.count; }

  std::vector<Chart> charts;
  std::vector<double> chances;  // of proposing each; they sum to 1

  // A layout with its arms counter-clockwise, ready to be compared.
  struct Ring {
    Ring(const Layout& layout);

    Layout layout;
    Order places;  // where each arm was
    std::array<float, kMostArms> headings, log_widths;
  };

 private:
  std::vector<Ring> references_;
  std::array<bool, kMostArms + 1> covered_{};
};

// The layout with its arms in a chart's order.
inline Layout in_order(const Layout& layout, const Order& order) {
  Layout result = layout;
  for (int i = 0; i < layout.count; ++i) result.arms[i] = layout.arms[order[i]];
  return result;
}

}  // namespace streetform::junction
