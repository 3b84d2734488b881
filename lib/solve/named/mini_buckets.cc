// mbe, anytime-mbe and mc: mini-buckets with no weights and no cost shifts.

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "lib/propagation/mini_clusters.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/named/setup.h"

namespace bracket {
namespace {

Distributions Normalized(const ClusterBeliefs& beliefs) {
  Distributions marginals;
  for (const std::vector<double>& joint : beliefs.log_joint) {
    marginals.push_back(DistributionOf(joint));
  }
  return marginals;
}

// For each state, own / (own + the other states' `others`). With lower and upper bounds on the
// joint that is a lower bound on the marginal, and the other way round an upper one. `unknown`
// stands for 0 / 0.
std::vector<double> Shares(const std::vector<double>& own, const std::vector<double>& others,
                           double unknown) {
  // Sums from both ends leave a state out without subtracting.
  std::vector<double> after(own.size() + 1, kLogZero);
  for (size_t s = own.size(); s-- > 0;) after[s] = LogSumExp(std::array{after[s + 1], others[s]});
  std::vector<double> shares;
  double before = kLogZero;
  for (size_t s = 0; s < own.size(); ++s) {
    const double total = LogSumExp(std::array{own[s], before, after[s + 1]});
    shares.push_back(total == kLogZero ? unknown : std::exp(own[s] - total));
    before = LogSumExp(std::array{before, others[s]});
  }
  return shares;
}

class MiniBucketRun {
 public:
  explicit MiniBucketRun(const Job& job)
      : job_(job), ordered_(OrderForNamed(job.model.graph(), job.query, job.resources.stop)) {}

  // The i-bound at which no bucket is split.
  int exact_ibound() const { return ordered_.order.induced_width + 1; }

  // MBE(i, m) for the job's task.
  absl::Status Bound(const Settings& settings) {
    const absl::Cleanup report = [this] { ReportLower(); };
    const bool mpe = job_.query.task == Task::kMpe;
    auto plan = Plan(settings, mpe ? Relaxation::kMax : Relaxation::kSumMax);
    if (!plan.ok()) return plan.status();
    if (mpe) return BoundMpe(std::move(*plan));

    const auto upper = Cluster(settings, *plan, Elimination::kMax);
    if (!upper.ok() || upper->exact) return upper.status();
    const auto lower = Cluster(settings, *plan, Elimination::kMin);
    if (!lower.ok() || job_.query.task != Task::kMar) return lower.status();
    Distributions least;
    Distributions most;
    for (size_t variable = 0; variable < upper->log_joint.size(); ++variable) {
      least.push_back(Shares(lower->log_joint[variable], upper->log_joint[variable], 0));
      most.push_back(Shares(upper->log_joint[variable], lower->log_joint[variable], 1));
    }
    job_.board.OfferMarginalBounds(ordered_.ToModel(least), ordered_.ToModel(most));
    return absl::OkStatus();
  }

  absl::Status MiniCluster(const Settings& settings, Elimination elimination) {
    const absl::Cleanup report = [this] { ReportLower(); };
    const auto plan = Plan(
        settings, elimination == Elimination::kMin ? Relaxation::kSumMin : Relaxation::kSumMax);
    return plan.ok() ? Cluster(settings, *plan, elimination).status() : plan.status();
  }

  // Once the board has been told anything, too little memory is an answer and not a refusal.
  absl::StatusOr<StopReason> End(const absl::Status& status) const {
    if (status.ok()) return StopReason::kFinished;
    if (reported_ && absl::IsResourceExhausted(status)) return StopReason::kMemory;
    return status;
  }

 private:
  absl::StatusOr<MiniBucketPlan> Plan(const Settings& settings, Relaxation relaxation) const {
    return PlanForNamed(*ordered_.graph, settings, relaxation, job_.resources);
  }

  // It comes last because meeting the gap stops the job, which would leave marginals undone.
  void ReportLower() const { job_.board.OfferLower(log_lower_); }

  void ReportWidth(int width) {
    reported_ = true;
    width_ = std::max(width_, width);
    job_.board.SetWidthUsed(width_);
  }

  absl::Status BoundMpe(MiniBucketPlan plan) {
    const auto tree = MiniBucketTree::Build(ordered_.graph, std::move(plan), Relaxation::kMax,
                                            false, job_.resources);
    if (!tree.ok()) return tree.status();
    ReportWidth((*tree)->plan().width);
    job_.board.OfferAssignment(ordered_.ToModel((*tree)->Decode(), job_.query.evidence));
    job_.board.OfferUpper((*tree)->LogBound());
    return absl::OkStatus();
  }

  // Reports what one operator gives. For pr that takes only the upward pass, and no joints result.
  absl::StatusOr<ClusterBeliefs> Cluster(const Settings& settings, const MiniBucketPlan& plan,
                                         Elimination elimination) {
    Board& board = job_.board;
    const auto up = MiniClustersUp(ordered_.graph, plan, elimination, job_.resources);
    if (!up.ok()) return up.status();
    ReportWidth(plan.width);
    const double log_z = (*up)->LogBound();
    // A mean is zero only where the maximum is.
    const bool impossible = elimination == Elimination::kMean && log_z == kLogZero;
    if (plan.exact || elimination == Elimination::kMax || impossible) board.OfferUpper(log_z);
    if (plan.exact || elimination == Elimination::kMin) log_lower_ = log_z;
    if (elimination == Elimination::kMean) board.OfferEstimate(log_z, 0);
    if (job_.query.task != Task::kMar) return ClusterBeliefs{.exact = plan.exact};

    auto beliefs = MiniClustersDown(
        **up, {elimination, LimitsOf(settings), settings.partitioning == Partitioning::kContent},
        job_.resources);
    if (!beliefs.ok()) return beliefs;
    ReportWidth(beliefs->width);
    const Distributions marginals = ordered_.ToModel(Normalized(*beliefs));
    // Normalised upper bounds are better estimates than normalised lower ones.
    board.OfferMarginalEstimates(marginals, elimination == Elimination::kMin ? 0 : 1);
    if (beliefs->exact) board.OfferMarginalBounds(marginals, marginals);
    return beliefs;
  }

  const Job& job_;
  const OrderedGraph ordered_;
  double log_lower_ = kLogZero;  // on Z
  int width_ = 0;
  bool reported_ = false;
};

}  // namespace

absl::StatusOr<StopReason> RunMbe(const Job& job) {
  MiniBucketRun run(job);
  return run.End(run.Bound(job.query.settings));
}

absl::StatusOr<StopReason> RunAnytimeMbe(const Job& job) {
  MiniBucketRun run(job);
  Settings settings = job.query.settings;
  const int last = std::min(settings.ibound.value_or(run.exact_ibound()), run.exact_ibound());
  absl::Status status;
  for (int ibound = 1; ibound <= last && status.ok(); ++ibound) {
    if (job.resources.stop.Reached()) return Stopped();
    settings.ibound = ibound;
    job.board.SetMethod(absl::StrCat("anytime-mbe, i-bound ", ibound));
    status = run.Bound(settings);
  }
  return run.End(status);
}

absl::StatusOr<StopReason> RunMiniClustering(const Job& job) {
  const ClusterOperator chosen =
      job.query.settings.cluster_operator.value_or(ClusterOperator::kMax);
  const Elimination elimination = chosen == ClusterOperator::kMax   ? Elimination::kMax
                                  : chosen == ClusterOperator::kMin ? Elimination::kMin
                                                                    : Elimination::kMean;
  MiniBucketRun run(job);
  return run.End(run.MiniCluster(job.query.settings, elimination));
}

}  // namespace bracket
