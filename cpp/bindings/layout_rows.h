// In Python, a layout is a row: the arm count, x, y, then a heading and a width for each arm.
#pragma once

#include <pybind11/eigen.h>

#include "bindings/common.h"
#include "junction/layout.h"

namespace streetform::junction {

constexpr int kRow = 3 + 2 * kMostArms;
using LayoutRow = Eigen::Matrix<double, 1, kRow>;
using LayoutRows = Eigen::Matrix<double, Eigen::Dynamic, kRow, Eigen::RowMajor>;

inline Layout to_layout(const LayoutRow& row) {
  if (!(row[0] >= kFewestArms && row[0] <= kMostArms))
    throw std::invalid_argument("needs 2 to 6 arms");
  Layout layout{{row[1], row[2]}, int(row[0]), {}};
  for (int i = 0; i < layout.count; ++i) layout.arms[i] = {row[3 + 2 * i], row[4 + 2 * i]};
  return layout;
}

inline std::vector<Layout> to_layouts(const LayoutRows& rows) {
  std::vector<Layout> layouts;
  for (const auto& row : rows.rowwise()) layouts.push_back(to_layout(row));
  return layouts;
}

inline LayoutRow to_row(const Layout& layout) {
  LayoutRow row = LayoutRow::Constant(NAN);
  row.head<3>() << layout.count, layout.center.transpose();
  for (int i = 0; i < layout.count; ++i)
    row.segment<2>(3 + 2 * i) << layout.arms[i].heading, layout.arms[i].width;
  return row;
}

// Each adds its part of the submodule.
void bind_chains(py::module_& module);
void bind_moves(py::module_& module);

}  // namespace streetform::junction
