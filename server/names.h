#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "lib/model/model.h"

namespace bracket::server {

// What is left of a name without the ways in which typing changes it: the spaces around it, the
// case of its letters, and the zeros after a number's decimal point.
std::string FoldName(const std::string& name);

// Finds a model's variables and states by what users call them: the name itself, or else the only
// name that folds to the same, or else an index. INVALID_ARGUMENT gives the nearest names.
// Not thread-safe.
class NameFinder {
 public:
  // In a table of cases, a 1 under a column whose states have names more likely means "yes" than
  // the second state.
  enum class Indices { kAlways, kOnlyWithoutNames };

  // `model` must outlive the finder.
  explicit NameFinder(const Model& model, Indices indices = Indices::kAlways)
      : model_(model), takes_indices_(indices == Indices::kAlways || !model.named()) {}

  absl::StatusOr<int> Variable(const std::string& name);
  absl::StatusOr<int> State(int variable, const std::string& name) const;

 private:
  const Model& model_;
  const bool takes_indices_;
  absl::flat_hash_map<std::string, int> folded_variables_;  // made at the first need
  // Every variable's name is a number, so another number is a slip and no index. Found with those.
  bool numbered_by_file_ = model_.named();
};

// `found`, with any error's message put after the name of a request's field.
absl::StatusOr<int> InField(const char* field, const absl::StatusOr<int>& found);

}  // namespace bracket::server
