#pragma once

#include <string>
#include <vector>

#include "lib/io/formats.h"
#include "tests/lib/support/enumeration.h"

namespace bracket::test {

// From a block of the exact size, so that AddressSanitizer sees a read past the end.
inline absl::StatusOr<Parsed<Model>> ReadText(const std::string& text, const std::string& file_name,
                                              const ReadOptions& options = {}) {
  const std::vector<char> bytes(text.begin(), text.end());
  return ReadModel({bytes.data(), bytes.size()}, file_name, options);
}

// `value_of` each assignment, with the last variable fastest.
template <typename ValueOf>
auto OverAssignments(const Model& model, ValueOf value_of) {
  Scope all;
  while (all.size() < model.domains.size()) all.push_back(static_cast<int>(all.size()));
  Assignment states(all.size());
  std::vector<decltype(value_of(states))> values;
  do {
    values.push_back(value_of(states));
  } while (NextEntry(all, model.domains, states));
  return values;
}

inline std::vector<std::string> AllTotals(const Model& model) {
  return OverAssignments(model, [&](const Assignment& states) {
    return model.costs->Text(model.costs->Total(model, states));
  });
}

inline std::vector<double> AllLogWeights(const Model& model) {
  return OverAssignments(model, [&](const Assignment& states) { return model.LogWeight(states); });
}

}  // namespace bracket::test
