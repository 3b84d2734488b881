#pragma once

#include "client/replicas.h"

namespace bracket::remote {

// Client::SolveBatch. `opening` has the query and the columns, and no cases.
absl::Status RunBatch(Replicas& replicas, const v1::BatchRequest& opening,
                      const Client::CaseSource& source, const Client::AnswerSink& sink,
                      const Terms& terms);

}  // namespace bracket::remote
