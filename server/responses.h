#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/model/model.h"
#include "lib/solve/answer.h"
#include "lib/solve/compiled_model.h"

// The API's form of the solver's results.
namespace bracket::server {

v1::Model ModelMessage(const std::string& name, const Model& model);
v1::ModelDescription DescriptionMessage(const v1::Model& heading, const Model& model,
                                        const ModelSummary& summary);
absl::StatusOr<v1::ListVariablesResponse> VariablesPage(const v1::ListVariablesRequest& request,
                                                        const Model& model);
v1::Heuristic HeuristicMessage(const HeuristicSummary& summary);
v1::BucketErrors BucketErrorsMessage(const BucketErrorReport& report, const Model& model);

// `update` comes with the fields that all updates of its query share, `task` among them.
void FillUpdate(const Answer& answer, const Query& query, const Model& model, v1::Update& update);
v1::Update UpdateMessage(v1::Update update, const Answer& answer, const Query& query,
                         const Model& model);

}  // namespace bracket::server
