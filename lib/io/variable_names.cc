#include "lib/io/variable_names.h"

#include "absl/strings/str_cat.h"
#include "lib/io/source.h"

namespace bracket {

std::optional<std::string> IndexName(const std::string& name, IndicesByName& indices) {
  const char* fault = NameFault(name);
  if (fault == nullptr && !indices.emplace(name, indices.size()).second) fault = "is repeated";
  if (fault == nullptr) return std::nullopt;
  return absl::StrCat("the name ", Quoted(name), " ", fault);
}

void NumberUnnamedStates(Model& model) {
  model.state_names.resize(model.variable_count());
  for (int variable = 0; variable < model.variable_count(); ++variable) {
    std::vector<std::string>& names = model.state_names[variable];
    names.reserve(model.domains[variable]);
    while (std::ssize(names) < model.domains[variable]) names.push_back(absl::StrCat(names.size()));
  }
}

}  // namespace bracket
