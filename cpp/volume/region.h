// The space that is solved for: the columns near a measurement, over the local height range.
#pragma once

#include <vector>

#include "volume/bricks.h"

namespace streetform {

class Region {
 public:
  explicit Region(const CoordIndex& measured_bricks);

  // Known before anything is allocated for them.
  int64_t brick_count() const;
  Grid grid() const;

 private:
  struct Span {
    int low, high;
  };
  struct Columns {
    CoordIndex index;
    std::vector<Span> spans;
    void cover(int x, int y, Span span);
  };
  Columns columns_;
};

}  // namespace streetform
