#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/solve/compiled_model.h"
#include "lib/solve/query.h"

namespace bracket::server {

// The cases of one SolveBatch call. One thread at a time may use it.
class Batch {
 public:
  // `first` is the call's first request, and `query` the solver's form of its query. `heading` has
  // the fields that all updates share. Checks all this, and does no other work.
  static absl::StatusOr<std::unique_ptr<Batch>> Create(std::shared_ptr<const CompiledModel> model,
                                                       Query query, const v1::BatchRequest& first,
                                                       v1::Update heading);
  virtual ~Batch() = default;

  // Clears `response`, whose memory it uses again, and answers the cases from index `next` on until
  // there are none left, the response is large or some 50 ms have passed. Returns the new `next`,
  // which is greater if any case was left. After `stop`, a case ends at once with what is known.
  virtual int Answer(const v1::BatchRequest& request, int next, const Stop& stop,
                     v1::BatchResponse& response) = 0;
};

}  // namespace bracket::server
