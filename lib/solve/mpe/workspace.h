#pragma once

#include <memory>
#include <mutex>

#include "lib/simplify/trail.h"
#include "lib/solve/job.h"

namespace bracket {

// The query's model at some point of its shrinking. It holds an optimal assignment unless the board
// has one already. Immutable.
struct Stage {
  struct Lineage {
    Trail trail;
    std::shared_ptr<const Lineage> parent;  // null if the trail starts at the model under evidence
    Reservation reservation;
  };

  FactorGraph graph;  // as in Simplified
  std::shared_ptr<const Lineage> lineage;
  int64_t entries = 0;
  double sum_of_maxima = kInfinity;
  Reservation reservation;

  // The model's variable behind each of the stage's.
  std::vector<int> ModelVariables() const;
};

// What the methods of one MPE query share: the smallest stage so far, and the way from any stage to
// the board. Thread-safe.
class Workspace {
 public:
  // The board has scored `first`, an assignment of the model, at `log_weight`.
  Workspace(const Job& job, Assignment first, double log_weight);

  const Job& job() const { return job_; }
  // Makes the first stage from the model under its evidence.
  void Start();
  std::shared_ptr<const Stage> stage() const;

  // Simplifies `graph`, which stands for `from`: its variables and states are the same, and so is
  // the weight of whatever could beat the board. The result becomes the stage unless a smaller one
  // has appeared meanwhile.
  void Shrink(const Stage* from, FactorGraph graph);
  // The same for `from` times tables that only rule things out.
  void ShrinkBy(const Stage& from, std::vector<Factor> constraints);

  // Whether the time left allows a step that cannot pause, and takes about as long as simplifying
  // the stage `passes` times. This is what keeps the time limit on very large models.
  bool HasTimeFor(const Stage& stage, double passes) const;

  // Only assignments above this matter. It is just below the best one, which pruning thus keeps.
  double Floor() const;
  // A search may ignore whatever is not above this.
  double Target() const;
  // The best assignment, in the stage's terms. Variables whose state is not there are -1.
  Assignment Incumbent(const Stage& stage) const;

  // Returns whether it is the best so far.
  bool Offer(const Stage& stage, const Assignment& assignment);
  bool OfferOriginal(Assignment assignment);
  // A bound on some stage.
  void OfferUpper(double log_upper);

 private:
  void Install(const Stage* from, std::shared_ptr<const Stage::Lineage> lineage, FactorGraph graph);

  const Job& job_;
  double seconds_per_entry_ = 0;
  Reservation for_simplifying_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Stage> stage_;
  std::shared_ptr<const Assignment> best_;  // of the model
};

}  // namespace bracket
