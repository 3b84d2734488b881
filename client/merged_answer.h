#pragma once

#include <cstdint>

#include "bracket/v1/bracket.pb.h"

namespace bracket::remote {

// Makes one stream, whose bounds never loosen, of the runs of a query on one replica after another.
//
// A lower bound that an assignment attains is shown only once that assignment is here. Otherwise a
// replica could die with it, and leave a bound that no answer of the client's lives up to.
class MergedAnswer {
 public:
  MergedAnswer();

  // Whether any update was merged.
  bool started() const { return known_.outcome() != v1::OUTCOME_UNSPECIFIED; }
  // False for an update on another model than those before it.
  bool Accepts(const v1::Update& update) const;

  // The updates that follow are of a run that starts `seconds` after the query did.
  void Restart(double seconds);
  // Takes in an update that it accepts, and adds to it what was known before.
  void Merge(v1::Update& update);

  // All that is known, as the last update of a query that was stopped.
  v1::Update Stopped() const;

 private:
  void MergeAssignment(v1::Update& update) const;
  void MergeBounds(v1::Update& update) const;

  v1::Update known_;  // the latest update, with the latest assignment and marginals
  double seconds_before_ = 0;
  int64_t nodes_before_ = 0;
};

}  // namespace bracket::remote
