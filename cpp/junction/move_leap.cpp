// Moves the whole layout within its chart of the atlas, or to another chart with any arm count.
// If the atlas were exact, and offered each chart by its share, every one would be accepted.
#include "junction/moves.h"

namespace streetform::junction {
namespace {

constexpr std::array kOrders{1, 1, 2, 6, 24, 120, 720};  // by arm count
constexpr int kCodes = kOrders.back();
// A share of the leaps is spread wider than the chart. Few of those are accepted, but they are the
// reverse of the leaps that free a chain from where the atlas is too thin.
constexpr double kWideShare = 0.4, kWideDeviation = 1.6;

// Orders and their codes, from 0 to count! - 1.
Order decoded(int code, int count) {
  Order order{};
  for (int i = 0; i < count; code /= ++i) order[i] = i, std::swap(order[i], order[code % (i + 1)]);
  return order;
}

int encoded(Order order, int count) {
  int code = 0;
  for (int i = count - 1; i > 0; --i) {
    int at = 0;
    while (order[at] != i) ++at;
    order[at] = order[i], code += at * kOrders[i];
  }
  return code;
}

double log_density(const Numbers& values, double deviation) {
  return log_normal(values.squaredNorm(), deviation, int(values.size()));
}

Numbers standard_normal(int arms, sampling::Random& random) {
  Numbers values(2 + 2 * arms);
  for (int i = 0; i < values.size(); i += 2) {
    const auto [first, second] = random.normal_pair();
    values[i] = first, values[i + 1] = second;
  }
  return values;
}

// The correlations between the old and the new numbers: the main street's, and the others.
struct Kept {
  double street, rest;
};

// Mixes the layout's normal numbers with fresh ones by a reflection, which is its own inverse.
// A layout that lands outside `to` has no way back, and is given a width that the prior refuses.
double carry(const Atlas& atlas, const Atlas::Place& from, const Atlas::Place& to, Kept kept,
             Layout& layout, Numbers& fresh) {
  Numbers old;
  double log_jacobian = atlas.charts[from.chart].to_normal(in_order(layout, from.order), old);
  for (int i = 0; i < std::min(old.size(), fresh.size()); ++i) {
    const double cosine = i < Chart::kStreetNumbers ? kept.street : kept.rest;
    const double sine = std::sqrt(1 - cosine * cosine), a = old[i], b = fresh[i];
    fresh[i] = cosine * a + sine * b, old[i] = sine * a - cosine * b;
  }
  Layout landed = layout;
  log_jacobian += atlas.charts[to.chart].to_layout(fresh, landed);
  fresh = old;
  if (std::isfinite(log_jacobian)) {
    layout.center = landed.center, layout.count = landed.count;
    for (int i = 0; i < landed.count; ++i) layout.arms[to.order[i]] = landed.arms[i];
    if (atlas.locate(layout) == to) return log_jacobian;
  }
  layout.arms[0].width = 0;
  return 0;
}

// The choice is a chart, and an order for its arms.
Moves::Step leap(double weight, std::shared_ptr<const Atlas> atlas) {
  return {"leap", [=](const State& state) { return atlas->covers(state.count) ? weight : 0; },
          [=](const State&, sampling::Random& random) {
            const int chart = random.choose(atlas->chances, 1), arms = atlas->arms(chart);
            const double deviation = random.uniform() < kWideShare ? kWideDeviation : 1;
            return Draw{chart * kCodes + random.index(kOrders[arms]),
                        deviation * standard_normal(arms, random)};
          },
          [=](const State&, const Draw& draw) {
            const int chart = draw.choice / kCodes;
            const double wide = log_density(draw.values, kWideDeviation);
            const double over_wide =
                kWideShare + (1 - kWideShare) * std::exp(log_density(draw.values, 1) - wide);
            return wide + std::log(over_wide * atlas->chances[chart] / kOrders[atlas->arms(chart)]);
          },
          [=](State& state, Draw& draw) {
            const int chart = draw.choice / kCodes;
            const Atlas::Place from = atlas->locate(state),
                               to{chart, decoded(draw.choice % kCodes, atlas->arms(chart))};
            draw.choice = from.chart * kCodes + encoded(from.order, state.count);
            return carry(*atlas, from, to, {0, 0}, state, draw.values);
          }};
}

// It stays in its chart.
Moves::Step glide(const char* name, double weight, Kept kept, std::shared_ptr<const Atlas> atlas) {
  return {name, [=](const State& state) { return atlas->covers(state.count) ? weight : 0; },
          [](const State& state, sampling::Random& random) {
            return Draw{0, standard_normal(state.count, random)};
          },
          [](const State&, const Draw& draw) { return log_density(draw.values, 1); },
          [=](State& state, Draw& draw) {
            const Atlas::Place place = atlas->locate(state);
            return carry(*atlas, place, place, kept, state, draw.values);
          }};
}

}  // namespace

void add_leaps(Moves& moves, std::shared_ptr<const Atlas> atlas) {
  moves.add(leap(12, atlas));
  moves.add(glide("glide", 7, {0.9, 0.9}, atlas));
  moves.add(glide("glide street", 3, {0, 1}, atlas));
}

}  // namespace streetform::junction
