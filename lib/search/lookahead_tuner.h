#pragma once

#include <optional>
#include <vector>

#include "lib/search/aobb.h"
#include "lib/search/search_guide.h"

namespace bracket {

// Runs a search, and gives each variable the look-ahead that repays its cost there, if any does.
//
// It profiles: at even intervals of work it pauses the search, and asks which candidates would have
// pruned a node on the current path. The share of pauses at which one would is the share of the
// work that it would save. Its cost is known from its plan and the visits to the variable. A short
// search is left alone.
class LookaheadTuner {
 public:
  // Candidates differ in depth, and in epsilon unless that is given. The guide must outlive it.
  LookaheadTuner(const SearchGuide& guide, std::optional<double> epsilon, uint64_t seed,
                 Resources resources);

  // As Aobb::Run, always on the same search.
  SearchProgress Run(Aobb& search, const Stop& slice, double most_work = kInfinity);

  // The variables that look ahead now.
  int chosen() const;

 private:
  void PlanCandidates();
  void Sample(const Aobb& search);
  void Choose(Aobb& search);
  double CostPerVisit(int variable, int candidate) const;

  const SearchGuide& guide_;
  const std::optional<double> epsilon_;
  const uint64_t seed_;
  const Resources resources_;
  std::vector<std::shared_ptr<const Lookahead>> candidates_;
  std::vector<int> choices_;  // a candidate for each variable, or -1
  std::optional<Cursor> cursor_;
  Lookahead::Scratch scratch_;

  double next_sample_ = 0;  // in the search's work
  int samples_ = 0;
  std::vector<int64_t> visits_before_;
  // For each variable and candidate, the samples that it would have pruned.
  std::vector<std::vector<int>> pruned_;
};

}  // namespace bracket
