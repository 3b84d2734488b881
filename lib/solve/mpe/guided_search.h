#pragma once

#include <functional>

#include "lib/search/aobb.h"
#include "lib/search/deepening.h"
#include "lib/search/lookahead_tuner.h"
#include "lib/solve/heuristic.h"
#include "lib/solve/mpe/workspace.h"

namespace bracket {

// AND/OR search under one heuristic, in runs of falling floor, reporting as it goes.
class GuidedSearch {
 public:
  // `offer` takes assignments with the tree's renumbering undone.
  GuidedSearch(Workspace& workspace, std::shared_ptr<const Heuristic> heuristic,
               std::function<void(const Assignment&)> offer);

  // False once it can do no more.
  bool Run(const Stop& slice);

  double log_upper() const { return upper_; }
  // About the seconds that it needs to finish.
  double Forecast() const;
  double seconds() const { return seconds_; }

 private:
  Workspace& workspace_;
  const std::shared_ptr<const Heuristic> heuristic_;
  const std::function<void(const Assignment&)> offer_;
  std::optional<Reservation> reservation_;
  std::optional<Aobb> search_;
  LookaheadTuner tuner_;
  Deepening deepening_;
  bool running_ = false;
  double upper_;
  double work_before_run_ = 0;
  double seconds_ = 0;
};

}  // namespace bracket
