#include "lib/propagation/propagator.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "lib/runtime/status.h"

namespace bracket {
namespace {

constexpr int kClustersPerPoll = 16;
// Around loops of zeros the logs can double with each iteration, and overflow into false zeros.
constexpr double kLargestLog = 1e7;
constexpr double kLogOne = 0;

// The log of the sum of the product of two tables.
double LogInnerProduct(const double* a, const double* b, int64_t size) {
  double peak = kLogZero;
  for (int64_t i = 0; i < size; ++i) peak = std::max(peak, a[i] + b[i]);
  if (peak == kLogZero) return peak;
  double sum = 0;
  for (int64_t i = 0; i < size; ++i) sum += std::exp(a[i] + b[i] - peak);
  return peak + std::log(sum);
}

}  // namespace

// Makes contractions, and shares one among all clusters of its shape.
class Propagator::Planner {
 public:
  Planner(std::span<const int> domains, std::deque<Contraction>& made)
      : domains_(domains), made_(made) {}

  const Contraction* Plan(const Scope& cluster, std::span<const Layout> inputs,
                          std::span<const int> output) {
    shape_.clear();
    for (const int variable : cluster) shape_.push_back(domains_[variable]);
    const auto describe = [&](std::span<const int> scope) {
      shape_.push_back(-1);
      for (const int variable : scope) {
        shape_.push_back(static_cast<int>(
            std::lower_bound(cluster.begin(), cluster.end(), variable) - cluster.begin()));
      }
    };
    for (const Layout& input : inputs) describe(input.scope);
    describe(output);
    const Contraction*& contraction = by_shape_[shape_];
    if (contraction == nullptr) {
      contraction = &made_.emplace_back(domains_, inputs, output);
      bytes_ += contraction->Bytes();
    }
    return contraction;
  }

  int64_t bytes() const { return bytes_; }

 private:
  const std::span<const int> domains_;
  std::deque<Contraction>& made_;
  absl::flat_hash_map<std::vector<int>, const Contraction*> by_shape_;
  std::vector<int> shape_;
  int64_t bytes_ = 0;
};

absl::StatusOr<std::unique_ptr<Propagator>> Propagator::Create(
    std::shared_ptr<const FactorGraph> graph, const JoinGraph& joined, double damping,
    const Resources& resources) {
  const std::vector<int>& domains = graph->domains;
  std::unique_ptr<Propagator> made(new Propagator);
  double belief_entries = 0;
  double marginal_entries = 0;
  double message_entries = 0;
  for (const JoinGraph::Cluster& cluster : joined.clusters) {
    belief_entries = std::max(belief_entries, TableSize(cluster.scope, domains));
    made->width_ = std::max(made->width_, static_cast<int>(cluster.scope.size()));
  }
  for (const JoinGraph::Edge& edge : joined.edges) {
    marginal_entries = std::max(marginal_entries, TableSize(edge.separator, domains));
    message_entries += 2 * TableSize(edge.separator, domains);
  }
  const double entries = belief_entries + marginal_entries + message_entries;
  double overhead = static_cast<double>(joined.clusters.size() * (sizeof(Cluster) + 64) +
                                        joined.edges.size() * 2 * (sizeof(Port) + 16));
  std::optional<Slab> slab = Slab::Make(resources.memory, entries);
  const auto refuse = [&] {
    slab.reset();
    return OutOfMemory("the join graph", entries * sizeof(double) + overhead, *resources.memory);
  };
  if (!slab) return refuse();

  made->belief_ = slab->data();
  made->marginal_ = made->belief_ + static_cast<int64_t>(belief_entries);
  double* next = made->marginal_ + static_cast<int64_t>(marginal_entries);
  made->clusters_.resize(joined.clusters.size());
  std::vector<std::vector<Layout>> layouts(joined.clusters.size());
  for (const JoinGraph::Edge& edge : joined.edges) {
    const auto size = static_cast<int64_t>(TableSize(edge.separator, domains));
    made->clusters_[edge.earlier].ports.push_back({nullptr, next, next + size, size, true});
    made->clusters_[edge.later].ports.push_back({nullptr, next + size, next, size, false});
    layouts[edge.earlier].push_back({edge.separator});
    layouts[edge.later].push_back({edge.separator});
    next += 2 * size;
  }

  Planner planner(domains, made->contractions_);
  for (size_t index = 0; index < joined.clusters.size(); ++index) {
    if (index % kClustersPerPoll == 0 && resources.stop.Reached()) return Stopped();
    const Scope& scope = joined.clusters[index].scope;
    const std::array belief = {Layout{scope}};
    Cluster& cluster = made->clusters_[index];
    std::vector<Layout> inputs = std::move(layouts[index]);
    for (size_t i = 0; i < inputs.size(); ++i) {
      cluster.ports[i].marginalize = planner.Plan(scope, belief, inputs[i].scope);
      cluster.inputs.push_back(cluster.ports[i].incoming);
    }
    for (const int factor : joined.clusters[index].factors) {
      inputs.push_back({graph->factors[factor].scope});
      cluster.inputs.push_back(graph->factors[factor].log_values.data());
    }
    if (inputs.empty()) {
      inputs.emplace_back();
      cluster.inputs.push_back(&kLogOne);
    }
    cluster.combine = planner.Plan(scope, inputs, scope);
    cluster.to_variable = planner.Plan(scope, belief, std::span(scope).first(1));
    cluster.variable = scope[0];
  }
  overhead += static_cast<double>(planner.bytes());
  std::optional<Reservation> reservation = Reservation::Make(resources.memory, overhead);
  if (!reservation) return refuse();

  made->log_constant_ = graph->log_constant;
  for (const Factor& factor : graph->factors) {
    if (factor.scope.empty()) made->log_constant_ += factor.log_values[0];
  }
  made->graph_ = std::move(graph);
  made->slab_ = std::move(*slab);
  made->overhead_ = std::move(*reservation);
  made->damping_ = damping;
  return made;
}

// Divides marginal_ by the incoming message, with 0 / 0 = 0, scaled so that the edge's belief peaks
// at 1.
void Propagator::UpdateMessage(const Port& port) {
  const double peak = *std::max_element(marginal_, marginal_ + port.size);
  double residual = running_residual_;
  for (int64_t i = 0; i < port.size; ++i) {
    const double old = port.outgoing[i];
    if (marginal_[i] == kLogZero || old == kLogZero) {
      if (old != kLogZero) residual = std::max(residual, std::exp(old + port.incoming[i]));
      port.outgoing[i] = kLogZero;
      continue;
    }
    const double fresh =
        std::clamp(marginal_[i] - peak - port.incoming[i], -kLargestLog, kLargestLog);
    // A belief of at most 1 changes by less than its log does, which spares most exponentials.
    if (std::abs(fresh - old) > residual) {
      const double before = std::min(0.0, old + port.incoming[i]);
      residual = std::max(residual, std::abs(std::exp(marginal_[i] - peak) - std::exp(before)));
    }
    port.outgoing[i] = fresh + damping_ * (old - fresh);
  }
  running_residual_ = residual;
}

bool Propagator::SendFrom(const Cluster& cluster, bool to_later, const Resources& resources) {
  bool combined = false;
  for (const Port& port : cluster.ports) {
    if (port.to_later != to_later) continue;
    if (!std::exchange(combined, true) &&
        !cluster.combine->Run(Reduction::Max(), cluster.inputs.data(), belief_, resources)) {
      return false;
    }
    if (!port.marginalize->Run(Reduction::LogSum(), &belief_, marginal_, resources)) return false;
    UpdateMessage(port);
  }
  return true;
}

bool Propagator::Iterate(const Resources& resources) {
  const size_t count = clusters_.size();
  for (; next_step_ < 2 * count; ++next_step_) {
    if (next_step_ % kClustersPerPoll == 0 && resources.stop.Reached()) return false;
    const bool forward = next_step_ < count;
    const Cluster& cluster = clusters_[forward ? next_step_ : 2 * count - 1 - next_step_];
    if (!SendFrom(cluster, forward, resources)) return false;
  }
  next_step_ = 0;
  residual_ = std::exchange(running_residual_, 0);
  ++iterations_;
  return true;
}

std::optional<Propagator::Estimates> Propagator::Read(const Resources& resources) {
  Estimates estimates{kLogZero, Distributions(graph_->domains.size())};
  // The clusters' totals over the edges' totals: at a fixed point, the free-energy estimate.
  long double log_z = log_constant_;
  std::vector<double> logs;
  for (size_t index = 0; index < clusters_.size(); ++index) {
    const Cluster& cluster = clusters_[index];
    logs.resize(graph_->domains[cluster.variable]);
    if ((index % kClustersPerPoll == 0 && resources.stop.Reached()) ||
        !cluster.combine->Run(Reduction::Max(), cluster.inputs.data(), belief_, resources) ||
        !cluster.to_variable->Run(Reduction::LogSum(), &belief_, logs.data(), resources)) {
      return std::nullopt;
    }
    const double total = LogSumExp(logs);
    if (total == kLogZero) return estimates;
    log_z += total;
    std::vector<double>& marginal = estimates.marginals[cluster.variable];
    if (marginal.empty()) marginal = DistributionOf(logs);
    for (const Port& port : cluster.ports) {
      if (!port.to_later) continue;
      const double shared = LogInnerProduct(port.outgoing, port.incoming, port.size);
      if (shared == kLogZero) return estimates;
      log_z -= shared;
    }
  }
  estimates.log_z = static_cast<double>(log_z);
  return estimates;
}

}  // namespace bracket
