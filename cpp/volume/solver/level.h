// The problem at one resolution, over the labels that its bricks hold.
#pragma once

#include <memory>
#include <vector>

#include "volume/solver/brick_state.h"
#include "volume/solver/label_sets.h"
#include "volume/solver/shares.h"
#include "volume/solver/sweep.h"

namespace streetform {

// The grid, unary and prior must outlive it. Its energies count from each voxel's cheapest cost.
class Level {
 public:
  // Starts from the solution on `grid.coarser()`; without one, undecided between all labels.
  //
  // An unobserved region may be cheaper under another label as a whole, though no erosion from its
  // rim pays. If `roomy`, such bricks keep the labels from far around, so that it can fade over.
  Level(const Grid& grid, const Unary& unary, const Prior& prior, const Level* coarse = nullptr,
        bool roomy = false, bool finest = false);

  // `balance` > 1 shortens the primal steps and lengthens the dual ones. A brick rests while it
  // and its neighbours move less than `calm`.
  void iterate(int steps, float balance, float calm);

  // Drops the labels that have left a brick, and adds those that have come near.
  void choose_labels();
  // Notes which labels are where, as `choose_labels` and a finer level need to know.
  void survey();
  void hold_all_labels();

  // The energy of a feasible point. Needs a step since the labels last changed.
  double energy();
  // A bound for the whole problem. It is zero unless every brick holds every label.
  double lower_bound() const;

  Shares shares() const;

 private:
  struct Brick {
    BrickState::Pointer state;
    double energy = 0;
    float motion = 0, largest_cost = 0;
    bool stepped = false;     // since `energy` was computed
    bool unsurveyed = false;  // stepped since the last survey
  };

  template <class Start>
  void hold(const std::vector<Labels>& labels, Start start);
  void change_labels(const std::vector<Labels>& labels);
  std::vector<Labels> wanted_labels() const;
  std::vector<Labels> labels_around() const;
  void load_costs(int brick, const BrickCosts& costs);
  void link(int brick);
  std::vector<Awake> awake_bricks(float calm) const;

  const Grid& grid_;
  const Unary& unary_;
  const Prior& prior_;
  bool finest_;
  Pool pool_;
  std::vector<Labels> held_;
  std::vector<Brick> bricks_;
  std::vector<Needs> needs_;      // by the labels' shares
  std::vector<Needs> lingering_;  // and by the data, or by the shares of late
  std::vector<Labels> standing_;  // held whatever the needs
  int choices_ = 0;
  float scale_ = 1;
};

}  // namespace streetform
