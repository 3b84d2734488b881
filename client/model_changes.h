#pragma once

#include <string>
#include <string_view>

#include "client/replicas.h"

// The calls that have to reach every replica. One that misses some is an error that names them,
// with the code of the first.
namespace bracket::remote {

// If the first replica that answers refuses the model, no other is asked.
absl::StatusOr<v1::LoadModelResponse> LoadOnAll(Replicas& replicas,
                                                const v1::LoadModelRequest& header,
                                                std::string_view bytes, const Terms& terms);

// NOT_FOUND only if no replica has the model.
absl::Status UnloadOnAll(Replicas& replicas, const std::string& name, const Terms& terms);

absl::StatusOr<v1::CompileModelResponse> CompileOnAll(Replicas& replicas, const v1::Query& query,
                                                      const Terms& terms);

}  // namespace bracket::remote
