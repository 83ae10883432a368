#include "junction/traffic_likelihood.h"

#include <utility>

namespace streetform::junction {
namespace {

using cloned::kBlock;
using Worth = TrafficLikelihood::Worth;

constexpr float kMostOdds = 1e30f;
constexpr float kOnArm = 6;  // from the centre, for traffic to count on an arm
// The lanes are numbered by pair of arms, each pair's two ways together, so that k arms have the
// first k (k - 1) numbers.
constexpr int kNumbers = 2 * kBlock, kFields = sizeof(Lane) / sizeof(float);
constexpr struct Ends {
  constexpr Ends() {
    for (int a = 1, lane = 0; a < kMostArms; ++a)
      for (int b = 0; b < a; ++b, lane += 2)
        from[lane] = to[lane + 1] = a, to[lane] = from[lane + 1] = b;
  }

  alignas(64) int from[kNumbers]{}, to[kNumbers]{};
} kEnds;

// Positive floats sort as their bits do, so a lane's number rides along in the lowest bits of its
// odds: that is a key.
SF_IN_CLONE int key_of(float odds, int lane) {
  return (__builtin_bit_cast(int, cloned::min(odds, kMostOdds)) & -kNumbers) | lane;
}
SF_IN_CLONE float odds_of(int key) { return __builtin_bit_cast(float, key & -kNumbers); }
SF_IN_CLONE int lane_of(int key) { return key & (kNumbers - 1); }

// The density of a point on a lane. It is flat-topped across the lane and peaked in direction,
// both with heavy tails.
SF_IN_CLONE float density(const Lane lane, const LaneParameters& p, const PlainLayout& layout,
                          const Traffic::Block& block, int i) {
  const float x = block.x[i] - layout.x, y = block.y[i] - layout.y;
  const float before = x * lane.from_x + y * lane.from_y, after = x * lane.to_x + y * lane.to_y;
  const bool entering = before > after;
  const float out = cloned::max(before, after);
  const bool turning = out < lane.tangent;
  const float rx = x - lane.pivot_x, ry = y - lane.pivot_y;
  const float r = __builtin_sqrtf(rx * rx + ry * ry + 1e-6f), spin = lane.left / r;
  const float ax = entering ? -lane.from_x : lane.to_x, ay = entering ? -lane.from_y : lane.to_y;
  const float tx = turning ? -ry * spin : ax, ty = turning ? rx * spin : ay;
  const float right = turning ? lane.left * (r - lane.radius) : x * ay - y * ax;

  // Each flat top is spread^3 / (spread^4 + off^4 / 2): in the lane, and over the whole road.
  const float width = lane.width_at(before, after), distance = cloned::max(out, 0.f);
  const float in_turn = p.spread + p.spread_in_turn, on_arm = p.spread;
  const float slack = (turning ? in_turn : on_arm) + p.spread_per_metre * distance;
  const float own = slack + p.spread_per_width * width, whole = slack + 0.35f * width;
  const float off = right - lane.offset * width, off2 = off * off, right2 = right * right;
  const float own2 = own * own, whole2 = whole * whole;
  const float own_below = own2 * own2 + 0.5f * off2 * off2;
  const float whole_below = whole2 * whole2 + 0.5f * right2 * right2;
  const float across = own * own2 * whole_below + p.one_way * whole * whole2 * own_below;

  const float blur = p.blur_per_metre * distance;
  const float variance_in_turn = 1 / p.sharpness_in_turn, variance_on_arm = 1 / p.sharpness;
  const float variance = (turning ? variance_in_turn : variance_on_arm) + blur * blur;
  const float wide = variance + __builtin_fabsf(1 - block.dx[i] * tx - block.dy[i] * ty);
  return lane.weight * variance * __builtin_sqrtf(variance) * across /
             (own_below * whole_below * (wide * wide)) +
         p.stray_point;
}

// Lanes side by side.
template <int Size>
struct alignas(64) Lanes {
  using Fields = std::make_index_sequence<kFields>;

  SF_IN_CLONE Lane operator[](int i) const { return either(true, i, i, Fields()); }
  SF_IN_CLONE Lane either(bool first, int i, int j) const { return either(first, i, j, Fields()); }
  SF_IN_CLONE void set(int i, const Lane& lane) { set(i, &lane.from_x, Fields()); }

  template <size_t... Field>
  SF_IN_CLONE Lane either(bool first, int i, int j, std::index_sequence<Field...>) const {
    return {cloned::select(first, fields[Field][i], fields[Field][j])...};
  }

  template <size_t... Field>
  SF_IN_CLONE void set(int i, const float* lane, std::index_sequence<Field...>) {
    ((fields[Field][i] = lane[Field]), ...);
  }

  float fields[kFields][Size];
};

SF_CLONED void lay_lanes(const PlainLayout& __restrict layout, const LaneParameters p,
                         Lanes<kNumbers>& __restrict lanes) {
  for (int first = 0; first < layout.count * (layout.count - 1); first += kBlock)
#pragma GCC ivdep
    for (int i = first; i < first + kBlock; ++i)
      lanes.set(i, lane_between(layout, kEnds.from[i], kEnds.to[i], p));
}

// What a block of groups is judged by.
struct Context {
  const Lanes<kNumbers>& lanes;
  const LaneParameters& p;
  const PlainLayout& layout;
  const Traffic::Block* blocks;
  int points;
  const Worth& worth;

  SF_IN_CLONE float odds_on(const Lane lane, int point, int i) const {
    return density(lane, p, layout, blocks[point], i) * worth.inverse_outlier[i];
  }

  // By the group's ends alone, on the lane `number` or its reverse: whichever leads its way.
  template <bool IsTrack>
  SF_IN_CLONE int key_by_ends(int number, int i) const {
    const Traffic::Block &first = blocks[0], &last = blocks[points - 1];
    const Lane ahead = lanes[number];
    const float dx = first.dx[i] + last.dx[i], dy = first.dy[i] + last.dy[i];
    const bool onwards = dx * (ahead.to_x - ahead.from_x) + dy * (ahead.to_y - ahead.from_y) > 0;
    const Lane lane = lanes.either(onwards, number, number + 1);
    float odds = odds_on(lane, 0, i);
    if (IsTrack) odds *= odds_on(lane, points - 1, i);
    return key_of(odds, number + !onwards);
  }
};

// The key of each group's best lane.
SF_CLONED void best_lanes(const Context c, int* keys) {
  alignas(64) int best[2][kBlock] = {};
  for (int number = 0; number < c.layout.count * (c.layout.count - 1); number += 2)
    if (c.points == 1) {
#pragma omp simd simdlen(kBlock)
      for (int i = 0; i < kBlock; ++i)
        best[0][i] = cloned::max(best[0][i], c.key_by_ends<false>(number, i));
    } else {
#pragma omp simd simdlen(kBlock)
      for (int i = 0; i < kBlock; ++i) {
        const int key = c.key_by_ends<true>(number, i);
        best[1][i] = cloned::max(best[1][i], cloned::min(best[0][i], key));
        best[0][i] = cloned::max(best[0][i], key);
      }
    }

  // The points between a track's ends, on its own two lanes.
  const int choices = c.points == 1 ? 0 : c.layout.count == 2 ? 1 : 2;
  Lanes<kBlock> own[2];
  for (int choice = 0; choice < choices; ++choice)
#pragma GCC unroll 16
    for (int field = 0; field < kFields; ++field)
      cloned::look_up(c.lanes.fields[field], best[choice], own[choice].fields[field]);
  for (int choice = 0; choice < choices; ++choice)
    for (int point = 1; point < c.points - 1; ++point)
#pragma omp simd simdlen(kBlock)
      for (int i = 0; i < kBlock; ++i) {
        const int key = best[choice][i];
        best[choice][i] = key_of(odds_of(key) * c.odds_on(own[choice][i], point, i), lane_of(key));
      }
#pragma omp simd simdlen(kBlock)
  for (int i = 0; i < kBlock; ++i) keys[i] = cloned::max(best[0][i], best[1][i]);
}

// Sums over the blocks, which are added up last.
struct alignas(64) Sums {
  float score[kBlock], on_arm[2][kMostArms][kBlock];
};

// A group counts on its lane's first arm if it starts out on it, and likewise for its end.
SF_CLONED void add_up(const PlainLayout& __restrict layout, const Traffic::Block* __restrict blocks,
                      int points, const Worth& __restrict worth, const int* __restrict keys,
                      Sums& __restrict sums) {
  alignas(64) float amounts[kBlock];
  alignas(64) int ends[2][kBlock];
  cloned::look_up(kEnds.from, keys, ends[0]), cloned::look_up(kEnds.to, keys, ends[1]);
#pragma omp simd simdlen(kBlock)
  for (int i = 0; i < kBlock; ++i) {
    const float odds = odds_of(keys[i]);
    sums.score[i] += worth.weight[i] * cloned::log(1 + odds);
    amounts[i] = worth.amount[i] * odds / (odds + 1);
  }
  for (int arm = 0; arm < layout.count; ++arm)
#pragma GCC unroll 2
    for (int end = 0; end < 2; ++end) {
      const Traffic::Block& block = blocks[end * (points - 1)];
#pragma omp simd simdlen(kBlock)
      for (int i = 0; i < kBlock; ++i) {
        const float out =
            (block.x[i] - layout.x) * layout.dx[arm] + (block.y[i] - layout.y) * layout.dy[arm];
        const float amount = out > kOnArm ? amounts[i] : 0;
        sums.on_arm[end][arm][i] += ends[end][i] == arm ? amount : 0;
      }
    }
}

float total(const float (&values)[kBlock]) {
  return Eigen::Array<float, kBlock, 1>::Map(values).sum();
}

}  // namespace

// One vehicle gives many flow vectors, and one lane many tracks, so a group counts for less than
// its members would. A short track says less than a long one.
TrafficLikelihood::TrafficLikelihood(const Traffic& traffic, const LogLaneParameters& logs)
    : traffic_(traffic),
      parameters_(from_logs(logs)),
      worths_((traffic.size() + kBlock - 1) / kBlock) {
  const LaneParameters& p = parameters_;
  for (int group = 0; group < traffic.size(); ++group) {
    const float count = traffic.counts[group], length = traffic.lengths[group];
    const float whole = traffic.points > 1 ? length / (length + p.half_length) : 1;
    Worth& worth = worths_[group / kBlock];
    const int i = group % kBlock;
    worth.weight[i] = p.weight * std::pow(count, p.weight_by_count) * whole / traffic.points;
    worth.inverse_outlier[i] = std::pow(count, p.outlier_by_count) / p.outlier;
    worth.amount[i] = std::min(count, 4.f);
  }
}

float TrafficLikelihood::log_likelihood(const PlainLayout& layout, ArmTraffic& by_arm) const {
  if (worths_.empty()) return 0;
  Lanes<kNumbers> lanes{};
  lay_lanes(layout, parameters_, lanes);
  Sums sums{};
  const Traffic::Block* blocks = traffic_.blocks.data();
  for (const Worth& worth : worths_) {
    alignas(64) int keys[kBlock];
    best_lanes({lanes, parameters_, layout, blocks, traffic_.points, worth}, keys);
    add_up(layout, blocks, traffic_.points, worth, keys, sums);
    blocks += traffic_.points;
  }
  for (int arm = 0; arm < layout.count; ++arm)
    by_arm.in[arm] += total(sums.on_arm[0][arm]), by_arm.out[arm] += total(sums.on_arm[1][arm]);
  return total(sums.score);
}

Eigen::ArrayXf TrafficLikelihood::odds(const PlainLayout& layout, int from, int to) const {
  const Lane lane = lane_between(layout, from, to, parameters_);
  Eigen::ArrayXf odds = Eigen::ArrayXf::Ones(worths_.size() * kBlock);
  for (size_t at = 0; at < traffic_.blocks.size(); ++at) {
    const size_t block = at / traffic_.points;
    for (int i = 0; i < kBlock; ++i)
      odds[block * kBlock + i] *= worths_[block].inverse_outlier[i] *
                                  density(lane, parameters_, layout, traffic_.blocks[at], i);
  }
  return odds.head(traffic_.size()).min(kMostOdds);
}

}  // namespace streetform::junction
