#pragma once

#include <string>
#include <vector>

#include "client/client.h"

// What the service says about models, for people.
namespace bracket::cli {

std::string LoadedText(const v1::LoadModelResponse& response);
std::string ModelsText(const std::vector<v1::Model>& models);
std::string DescriptionText(const v1::ModelDescription& description);
std::string VariablesText(const std::vector<Client::Variable>& variables);
std::string CompiledText(const v1::CompileModelResponse& response);
// The largest error comes first.
std::string BucketErrorsText(const v1::BucketErrors& errors);

}  // namespace bracket::cli
