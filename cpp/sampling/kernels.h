// Markov kernels on a space of any number of dimensions. Each leaves
// prior(x) * likelihood(x)^beta invariant, and so do their compositions.
#pragma once

#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "sampling/random.h"

namespace streetform::sampling {

// Both keep every constant that depends on the topology. Outside the support, log_prior is -inf.
struct Density {
  double log_prior, log_likelihood;

  double tempered(double beta) const {
    return beta == 0 ? log_prior : log_prior + beta * log_likelihood;
  }
};

// It may leave caches in the state, which a proposal inherits from the state that it came from.
template <class State>
using Target = std::function<Density(State&)>;

struct MoveTally {
  int64_t proposed = 0, accepted = 0;
};

// One replica of one chain.
template <class State>
struct Walker {
  State state;
  Density density;
  double beta;
  const Target<State>* target;
  Random* random;
  std::vector<MoveTally>* tallies;  // by the kernels' numbering of their moves
};

// The one acceptance rule. `log_ratio` is that of the reverse path to the forward one.
inline bool accept(double log_ratio, Random& random) {
  return log_ratio >= 0 || std::log(random.uniform()) < log_ratio;  // NaN rejects
}

// One direction of a jump: draw u ~ q(. | x), and map (x, u) one-to-one to (x', u').
// A Metropolis-Hastings move is one that is its own reverse.
template <class State, class Aux>
struct Move {
  std::string name;
  // The chance of being chosen at x is this over the sum for the kernel's moves.
  std::function<double(const State&)> weight;
  std::function<Aux(const State&, Random&)> draw;
  std::function<double(const State&, const Aux&)> log_density;
  // Turns (x, u) into (x', u') in place, and returns log |det d(x', u') / d(x, u)|.
  std::function<double(State&, Aux&)> apply;
};

template <class State>
class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void step(Walker<State>& walker) const = 0;
  // Appends the names of its moves, which numbers them. Call it on the root before stepping.
  virtual void enrol(std::vector<std::string>& names) = 0;
};

// Chooses one of its moves at random, and accepts it with probability
//
//     min(1, p(x') q'(u' | x') s' |det J| / (p(x) q(u | x) s)),
//
// where s and s' are the chances of choosing the move at x and its reverse at x' (Green 1995).
template <class State, class Aux>
class Jumps : public Kernel<State> {
 public:
  using Step = Move<State, Aux>;

  void add(Step move) {
    reverses_.push_back(int(moves_.size())), moves_.push_back(std::move(move));
  }

  void add(Step move, Step reverse) {
    add(std::move(move)), add(std::move(reverse));
    std::swap(reverses_.end()[-2], reverses_.back());
  }

  const std::vector<Step>& moves() const { return moves_; }
  int reverse_of(int move) const { return reverses_[move]; }

  void enrol(std::vector<std::string>& names) override {
    first_ = int(names.size());
    for (const Step& move : moves_) names.push_back(move.name);
  }

  // Weighs the moves once and for all, if their weights depend on nothing but a state's `kind`:
  // the index of the one of the `examples` that it is like. Call it after adding the moves.
  void tabulate(std::span<const State> examples, std::function<int(const State&)> kind) {
    for (const State& example : examples) weigh(example, table_.emplace_back());
    kind_ = std::move(kind);
  }

  void step(Walker<State>& walker) const override {
    Chances scratch;
    const Chances& here = chances_at(walker.state, scratch);
    if (!(here.total > 0)) return;
    const int chosen = walker.random->choose(here.weights, here.total);
    MoveTally& tally = (*walker.tallies)[first_ + chosen];
    ++tally.proposed;

    Aux aux = moves_[chosen].draw(walker.state, *walker.random);
    State state = walker.state;
    const auto [density, log_ratio] = propose(walker, chosen, here.of(chosen), state, aux, scratch);
    if (!accept(log_ratio, *walker.random)) return;
    walker.state = std::move(state), walker.density = density;
    ++tally.accepted;
  }

  // The log of the ratio that `step` accepts by, had it chosen that move and drawn `aux`.
  double log_ratio(const Walker<State>& walker, int chosen, Aux aux) const {
    Chances scratch;
    const double chance = chances_at(walker.state, scratch).of(chosen);
    State state = walker.state;
    return propose(walker, chosen, chance, state, aux, scratch).log_ratio;
  }

 private:
  struct Chances {
    std::vector<double> weights;
    double total = 0;

    double of(int move) const { return weights[move] / total; }
  };

  struct Proposal {
    Density density;
    double log_ratio = -INFINITY;
  };

  // Moves `state`, a copy of the walker's, by the move that was chosen with that `chance`.
  Proposal propose(const Walker<State>& walker, int chosen, double chance, State& state, Aux& aux,
                   Chances& scratch) const {
    const int reverse = reverses_[chosen];
    const double log_forward = moves_[chosen].log_density(walker.state, aux);
    const double log_jacobian = moves_[chosen].apply(state, aux);
    const Density density = (*walker.target)(state);
    if (!(density.log_prior > -INFINITY)) return {density};
    const double chance_back = chances_at(state, scratch).of(reverse);
    if (!(chance_back > 0)) return {density};
    const double log_backward = moves_[reverse].log_density(state, aux);

    const double gain = density.tempered(walker.beta) - walker.density.tempered(walker.beta);
    return {density,
            gain + log_backward - log_forward + log_jacobian + std::log(chance_back / chance)};
  }

  const Chances& chances_at(const State& state, Chances& scratch) const {
    return kind_ ? table_[kind_(state)] : weigh(state, scratch);
  }

  const Chances& weigh(const State& state, Chances& chances) const {
    chances.weights.resize(moves_.size());
    for (size_t i = 0; i < moves_.size(); ++i) chances.weights[i] = moves_[i].weight(state);
    chances.total = std::accumulate(chances.weights.begin(), chances.weights.end(), 0.0);
    return chances;
  }

  std::function<int(const State&)> kind_;
  std::vector<Chances> table_;  // by kind
  std::vector<Step> moves_;
  std::vector<int> reverses_;
  int first_ = 0;
};

// Redraws part of the state from its conditional under prior * likelihood^beta.
template <class State>
class Gibbs : public Kernel<State> {
 public:
  using Update = std::function<void(State&, double beta, Random&)>;

  Gibbs(std::string name, Update update) : name_(std::move(name)), update_(std::move(update)) {}

  void enrol(std::vector<std::string>& names) override {
    number_ = int(names.size());
    names.push_back(name_);
  }

  void step(Walker<State>& walker) const override {
    update_(walker.state, walker.beta, *walker.random);
    walker.density = (*walker.target)(walker.state);
    MoveTally& tally = (*walker.tallies)[number_];
    ++tally.proposed, ++tally.accepted;
  }

 private:
  std::string name_;
  Update update_;
  int number_ = 0;
};

// Runs its parts in turn or, given their weights, one of them at random.
template <class State>
class Composite : public Kernel<State> {
 public:
  explicit Composite(std::vector<std::unique_ptr<Kernel<State>>> parts,
                     std::vector<double> weights = {})
      : parts_(std::move(parts)),
        weights_(std::move(weights)),
        total_(std::accumulate(weights_.begin(), weights_.end(), 0.0)) {}

  void enrol(std::vector<std::string>& names) override {
    for (const auto& part : parts_) part->enrol(names);
  }

  void step(Walker<State>& walker) const override {
    if (!weights_.empty()) return parts_[walker.random->choose(weights_, total_)]->step(walker);
    for (const auto& part : parts_) part->step(walker);
  }

 private:
  std::vector<std::unique_ptr<Kernel<State>>> parts_;
  std::vector<double> weights_;
  double total_;
};

}  // namespace streetform::sampling
