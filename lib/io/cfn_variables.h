#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/io/cfn_tokens.h"
#include "lib/io/model_allowance.h"
#include "lib/io/variable_names.h"

namespace bracket {

// A CFN file's variables, and the words by which its scopes and tuples mean them: a name or an
// index. As in toulbar2, a variable without a name is also x3, and a state without one v3.
class CfnVariables {
 public:
  // All three must outlive this object.
  CfnVariables(CfnTokens& tokens, ModelAllowance& allowance, Model& model)
      : tokens_(tokens), allowance_(allowance), model_(model) {}

  // Reads the list from after its opening bracket, and fills the model's domains.
  absl::Status Read();

  // Each consumes one word. `what` is the function that is being read.
  absl::StatusOr<int> ReadVariable(const std::string& what);
  absl::StatusOr<int> ReadState(int variable, const std::string& what);

  // Once the model has its scopes: checks the variables in none, and names all or nothing.
  absl::Status Finish();

 private:
  absl::Status ReadDeclaration();
  absl::StatusOr<int> ReadStates(const std::string& what);
  absl::Status Declare(const std::string& name, const std::string& what, IndicesByName& indices);
  // Negative if the current word means none of `count` things, or two.
  int Find(const IndicesByName& indices, int count) const;
  absl::Status NotFound(const IndicesByName& indices, const std::string& what,
                        const std::string& expected) const;
  std::string What(int variable) const;

  CfnTokens& tokens_;
  ModelAllowance& allowance_;
  Model& model_;
  bool any_name_ = false;
  std::vector<int64_t> offsets_;  // of each declaration
  std::vector<IndicesByName> states_by_name_;
};

}  // namespace bracket
