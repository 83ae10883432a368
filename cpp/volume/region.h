// The space that is solved for: the columns near a measurement, over the local height range.
#pragma once

#include <vector>

#include "volume/evidence/measurement.h"
#include "volume/window.h"

namespace streetform {

class Region {
 public:
  Region(const Measurements& measurements, const Window& window);

  // Known before anything is allocated for them.
  int64_t brick_count(const Window& within) const;
  Grid grid() const;
  // Whether a brick is the lowest of its column, and the measurement that sets that depth was
  // seen from above. It is then likely to lie underground.
  bool is_floor(const Coord& brick) const;

 private:
  struct Span {
    int low, high;
    bool floor;
  };
  struct Columns {
    CoordIndex index;
    std::vector<Span> spans;
    void cover(int x, int y, Span span);
  };
  Columns columns_;
};

}  // namespace streetform
