#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/kernel/contraction.h"
#include "lib/kernel/log_sum.h"
#include "lib/propagation/join_graph.h"

namespace bracket {

// Sum-product message passing on a join graph: IBP on the Bethe graph, and IJGP on that of a
// mini-bucket plan. On a join tree, one undamped iteration is exact. Not thread-safe.
class Propagator {
 public:
  struct Estimates {
    // The Bethe or Kikuchi estimate, which is no bound. But kLogZero proves that Z is zero.
    double log_z = kLogZero;
    Distributions marginals;  // a variable's is empty only if Z is zero
  };

  // Plans every contraction and computes nothing. `damping`, in [0, 1), is the share of the old
  // message's log that an update keeps. RESOURCE_EXHAUSTED names the bytes needed. CANCELLED if
  // stopped first.
  static absl::StatusOr<std::unique_ptr<Propagator>> Create(
      std::shared_ptr<const FactorGraph> graph, const JoinGraph& joined, double damping,
      const Resources& resources);

  // One sweep over the clusters and one back, which sends every message once. False if stopped
  // first, and the next call then resumes it.
  bool Iterate(const Resources& resources);
  // From the messages as they stand, for under an iteration's cost. Empty if stopped first.
  std::optional<Estimates> Read(const Resources& resources);

  void set_damping(double damping) { damping_ = damping; }
  int iterations() const { return iterations_; }
  bool converged() const { return residual_ <= 1e-8; }
  // The variables of the largest cluster.
  int width() const { return width_; }

 private:
  // One end of an edge.
  struct Port {
    const Contraction* marginalize;  // the cluster's belief to the separator
    double* outgoing;
    const double* incoming;
    int64_t size;
    bool to_later;
  };
  struct Cluster {
    std::vector<const double*> inputs;  // factors and incoming messages
    const Contraction* combine;         // those to the belief
    const Contraction* to_variable;     // the belief to its first variable
    int variable;
    std::vector<Port> ports;
  };
  class Planner;

  Propagator() = default;
  bool SendFrom(const Cluster& cluster, bool to_later, const Resources& resources);
  void UpdateMessage(const Port& port);

  std::shared_ptr<const FactorGraph> graph_;
  std::vector<Cluster> clusters_;
  std::deque<Contraction> contractions_;  // one for each distinct shape
  Slab slab_;
  Reservation overhead_;
  double* belief_ = nullptr;    // of the cluster at work
  double* marginal_ = nullptr;  // of that belief
  double log_constant_ = 0;
  double damping_ = 0;
  int width_ = 0;
  int iterations_ = 0;
  // The most that an undamped message of the last iteration would change an entry of its edge's
  // belief, whose largest entry is 1.
  double residual_ = kInfinity;
  double running_residual_ = 0;
  size_t next_step_ = 0;
};

}  // namespace bracket
