#include "lib/search/lookahead_tuner.h"

#include <algorithm>

namespace bracket {
namespace {

constexpr int kSamplesPerProfile = 1000;
constexpr double kWorkPerSample = 5e4;
constexpr int kDeepest = 6;

}  // namespace

LookaheadTuner::LookaheadTuner(const SearchGuide& guide, std::optional<double> epsilon,
                               uint64_t seed, Resources resources)
    : guide_(guide), epsilon_(epsilon), seed_(seed), resources_(std::move(resources)) {}

int LookaheadTuner::chosen() const {
  return static_cast<int>(choices_.size() - std::count(choices_.begin(), choices_.end(), -1));
}

void LookaheadTuner::PlanCandidates() {
  // The errors only steer, so rough ones will do.
  const BucketErrorOptions errors{.most_entries = 1 << 10, .samples = 128, .seed = seed_};
  for (const LookaheadOptions& options :
       {LookaheadOptions{1, 0.01}, {2, 0.01}, {4, 0.01}, {3, 0.5}, {kDeepest, 0.5}}) {
    auto candidate = guide_.LookaheadFor({options.depth, epsilon_.value_or(options.epsilon)},
                                         errors, resources_);
    if (!candidate.ok()) continue;
    (*candidate)->Fit(scratch_);
    candidates_.push_back(std::move(*candidate));
  }
  const SearchSpace& space = *guide_.Space();
  cursor_.emplace(space);
  choices_.assign(space.nodes.size(), -1);
  visits_before_.resize(space.nodes.size());
  pruned_.resize(space.nodes.size() * candidates_.size());
}

double LookaheadTuner::CostPerVisit(int variable, int candidate) const {
  if (candidate < 0) return 0;
  int64_t work = 0;
  for (const int child : cursor_->space().nodes[variable].children) {
    work += candidates_[candidate]->Work(child);
  }
  return static_cast<double>(work);
}

void LookaheadTuner::Sample(const Aobb& search) {
  const std::vector<Aobb::PathStep> path = search.Path();
  std::vector<double> costs;
  std::vector<double> bounds;
  for (size_t i = 0; i < path.size(); ++i) {
    const auto [variable, state, budget] = path[i];
    const SearchSpace::Node& node = cursor_->space().nodes[variable];
    // Along a chain, search has already got past whatever a look-ahead from further up would see.
    if (node.children.size() > 1 || path.size() - i <= kDeepest) {
      costs.resize(node.states);
      bounds.resize(node.states);
      cursor_->Costs(node, costs.data());
      for (int candidate = 0; candidate < candidates_.size(); ++candidate) {
        if (CostPerVisit(variable, candidate) > kWorkPerSample / 16) continue;
        double total = costs[state];
        for (const int child : node.children) {
          if (candidates_[candidate]->Subtree(child).empty()) continue;
          candidates_[candidate]->Bound(child, node.states, *cursor_, scratch_, bounds.data());
          total += bounds[state];
        }
        if (total >= budget) pruned_[variable * candidates_.size() + candidate].push_back(samples_);
      }
    }
    cursor_->Set(variable, state);
  }
  for (const Aobb::PathStep& step : path) cursor_->Set(step.variable, 0);
}

// Greedily, so that work which two candidates would both save is counted once.
void LookaheadTuner::Choose(Aobb& search) {
  constexpr double kDoubt = 2;  // samples that may have been luck
  const int count = static_cast<int>(candidates_.size());
  std::vector<bool> saved(kSamplesPerProfile);
  for (;;) {
    double best_gain = 0;
    int best = -1;
    for (int option = 0; option < pruned_.size(); ++option) {
      const int variable = option / count;
      const auto fresh = std::count_if(pruned_[option].begin(), pruned_[option].end(),
                                       [&](int sample) { return !saved[sample]; });
      if (fresh == 0) continue;
      const double extra =
          CostPerVisit(variable, option % count) - CostPerVisit(variable, choices_[variable]);
      const double gain =
          (static_cast<double>(fresh) - kDoubt) * kWorkPerSample -
          extra * static_cast<double>(search.visits(variable) - visits_before_[variable]);
      if (extra <= 0 || gain <= best_gain) continue;
      best_gain = gain;
      best = option;
    }
    if (best < 0) break;
    for (const int sample : pruned_[best]) saved[sample] = true;
    choices_[best / count] = best % count;
    search.SetLookahead(best / count, candidates_[best % count]);
  }
  for (std::vector<int>& samples : pruned_) samples.clear();
}

SearchProgress LookaheadTuner::Run(Aobb& search, const Stop& slice, double most_work) {
  if (next_sample_ == 0) {
    // By then, planning and profiling are a small part of the whole.
    next_sample_ = 1e8 + 5e4 * static_cast<double>(guide_.Space()->nodes.size());
  }
  for (;;) {
    const SearchProgress progress = search.Run(slice, std::min(most_work, next_sample_));
    if (progress != SearchProgress::kPaused || search.work() < next_sample_) return progress;
    if (!cursor_) PlanCandidates();
    for (int variable = 0; samples_ == 0 && variable < visits_before_.size(); ++variable) {
      visits_before_[variable] = search.visits(variable);
    }
    Sample(search);
    next_sample_ += kWorkPerSample;
    if (++samples_ == kSamplesPerProfile) {
      Choose(search);
      samples_ = 0;
      next_sample_ *= 4;
    }
    if (search.work() >= most_work || slice.Reached()) return progress;
  }
}

}  // namespace bracket
