#include "lib/search/lookahead.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace bracket {
namespace {

// One look-ahead cannot be interrupted, and at this size it takes a few milliseconds.
constexpr double kMostJointEntries = 1 << 22;

// The paper's Algorithm 2 for one child: appends the variables within `depth` levels that are
// relevant or have a relevant descendant there. Returns whether `variable` is one.
bool CollectSubtree(const SearchSpace& space, const BucketErrors* errors,
                    const LookaheadOptions& options, int variable, int depth,
                    std::vector<int>& subtree) {
  bool needed = options.full || errors->buckets[variable].Relevant(options.epsilon);
  if (depth > 1) {
    for (const int child :
         options.full ? space.all_children[variable] : space.nodes[variable].children) {
      needed |= CollectSubtree(space, errors, options, child, depth - 1, subtree);
    }
  }
  if (needed) subtree.push_back(variable);
  return needed;
}

// The part of a table that varies during a look-ahead from `parent`: the rest is assigned.
struct OpenPart {
  Scope scope;
  std::vector<int64_t> strides;

  OpenPart(std::span<const int> whole, std::span<const int> domains, int parent) {
    for (size_t i = 0; i < whole.size() && whole[i] <= parent; ++i) {
      scope.push_back(whole[i]);
      strides.push_back(static_cast<int64_t>(TableSize(whole.subspan(i + 1), domains)));
    }
  }
};

}  // namespace

bool Lookahead::PlanSteps(const SearchSpace& space, int parent, SubtreePlan& plan) {
  const MiniBucketTree& tree = *space.tree;
  const MiniBucketPlan& buckets = tree.plan();
  const auto inside = [&](int variable) {
    return std::binary_search(plan.variables.begin(), plan.variables.end(), variable);
  };
  std::vector<std::pair<OpenPart, Source>> results;
  int64_t used = 0;
  for (const int variable : plan.variables) {
    std::vector<std::pair<OpenPart, Source>> inputs;
    for (const SearchSpace::Table& table : space.nodes[variable].held) {
      if (table.slot < buckets.nodes.size() && inside(buckets.nodes[table.slot].variable()))
        continue;
      inputs.emplace_back(OpenPart(space.scopes[table.slot], domains_, parent),
                          Source{table.values, table.slot});
    }
    for (const auto& result : results) {
      if (result.first.scope[0] == variable) inputs.push_back(result);
    }
    for (int node = buckets.first[variable]; node < buckets.first[variable + 1]; ++node) {
      const TableView message = tree.Message(node);
      if (!message.scope.empty() && message.scope[0] < parent) continue;
      const OpenPart open(message.scope, domains_, parent);
      plan.sent.push_back({message.values, node, 0, open.scope.empty() ? 0 : open.strides[0]});
    }

    Scope scope;
    std::vector<Layout> layouts;
    std::vector<Source> sources;
    for (const auto& [open, source] : inputs) {
      scope = UnionOf(scope, open.scope);
      layouts.push_back({open.scope, open.strides});
      sources.push_back(source);
    }
    const double joint = TableSize(scope, domains_);
    plan.work += 15 + static_cast<int64_t>(std::min(joint, 2 * kMostJointEntries) / 2) *
                          static_cast<int64_t>(sources.size());
    if (joint > kMostJointEntries || plan.work > 4 * kMostJointEntries) return false;
    scope.erase(scope.begin());
    most_inputs_ = std::max(most_inputs_, sources.size());
    plan.steps.push_back({Contraction(domains_, layouts, scope), std::move(sources), used});
    if (scope.empty() || scope[0] == parent) {
      plan.solved.push_back({nullptr, -1, used, scope.empty() ? 0 : 1});
    } else {
      results.emplace_back(OpenPart(scope, domains_, parent), Source{nullptr, -1, used});
    }
    used += static_cast<int64_t>(TableSize(scope, domains_));
  }
  scratch_entries_ = std::max(scratch_entries_, used);
  return true;
}

absl::StatusOr<std::shared_ptr<const Lookahead>> Lookahead::Plan(
    const SearchSpace& space, const std::shared_ptr<const BucketErrors>& errors,
    const LookaheadOptions& options, const Resources& resources) {
  auto lookahead = std::make_shared<Lookahead>();
  lookahead->options_ = options;
  lookahead->errors_ = errors;
  lookahead->domains_ = space.tree->graph().domains;
  lookahead->plans_.resize(space.root());
  double bytes = static_cast<double>(space.nodes.size() * sizeof(SubtreePlan));
  for (int top = 0; top < space.root() && options.depth > 0; ++top) {
    const int parent = space.nodes[top].parent;
    if (parent != space.root() && !space.nodes[parent].searched()) continue;
    if (resources.stop.Reached()) return Stopped();
    SubtreePlan& plan = lookahead->plans_[top];
    CollectSubtree(space, errors.get(), options, top, options.depth, plan.variables);
    std::sort(plan.variables.begin(), plan.variables.end());
    if (plan.variables.size() == 1 && errors && errors->buckets[top].table != nullptr) {
      plan.error = &errors->buckets[top];
      const OpenPart open(plan.error->scope, lookahead->domains_, parent);
      plan.error_stride = open.scope.empty() ? 0 : open.strides[0];
      plan.work = 15;
    } else if (!lookahead->PlanSteps(space, parent, plan)) {
      return absl::ResourceExhaustedError(
          absl::StrCat("lookahead ", options.depth, " would visit over ",
                       static_cast<int64_t>(kMostJointEntries),
                       " table entries at one search node; choose a smaller depth"));
    }
    for (const Step& step : plan.steps) {
      bytes +=
          static_cast<double>(step.contraction.Bytes() + (step.inputs.size() + 4) * sizeof(Source));
    }
    if (bytes > static_cast<double>(resources.memory->available())) break;
  }
  bytes += static_cast<double>(lookahead->scratch_entries_ * sizeof(double));
  std::optional<Reservation> reservation = Reservation::Make(resources.memory, bytes);
  if (!reservation) return OutOfMemory("the look-ahead subtrees", bytes, *resources.memory);
  lookahead->reservation_ = std::move(*reservation);
  return lookahead;
}

void Lookahead::Fit(Scratch& scratch) const {
  scratch.values.resize(std::max<size_t>(scratch.values.size(), scratch_entries_));
  scratch.tables.resize(std::max(scratch.tables.size(), most_inputs_));
}

void Lookahead::Bound(int top, int states, const Cursor& cursor, Scratch& scratch,
                      double* bounds) const {
  const SubtreePlan& plan = plans_[top];
  if (plan.error != nullptr) {
    // The paper's Theorem 2: at depth 1, the residual is the bucket's error.
    const Scope& scope = plan.error->scope;
    const double* errors = plan.error->table + TableIndex(scope, domains_, cursor.states());
    for (int state = 0; state < states; ++state) bounds[state] = errors[state * plan.error_stride];
    return;
  }
  const auto address = [&](const Source& source) {
    return source.slot < 0 ? scratch.values.data() + source.at
                           : source.values + cursor.offset(source.slot);
  };
  for (const Step& step : plan.steps) {
    const double** table = scratch.tables.data();
    for (const Source& input : step.inputs) *table++ = address(input);
    step.contraction.Run(Reduction::Max(), scratch.tables.data(), scratch.values.data() + step.at);
  }
  for (int state = 0; state < states; ++state) {
    double sent = 0;
    double solved = 0;
    for (const Source& term : plan.sent) sent += address(term)[state * term.stride];
    for (const Source& term : plan.solved) solved += address(term)[state * term.stride];
    bounds[state] = solved == kLogZero ? kInfinity : std::max(0.0, sent - solved);
  }
}

}  // namespace bracket
