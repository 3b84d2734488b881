#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/batch/line_reader.h"
#include "lib/io/parsed.h"
#include "lib/model/model.h"

namespace bracket::cli {

inline constexpr const char* kNotUtf8 = "the text is not UTF-8; save the table as \"CSV UTF-8\"";

// The columns that are not variables, by name.
struct OtherColumns {
  std::string id;                    // empty for none
  std::vector<std::string> ignored;  // an empty name stands for the columns with none
};

// What the columns of a table of cases mean.
struct Header {
  enum class Role { kVariable, kId, kIgnored, kUnnamed };

  char separator = ',';
  std::vector<Role> roles;
  size_t width = 0;                    // the columns up to the last with a name
  std::vector<std::string> variables;  // of the kVariable columns, as the model spells them
  std::optional<std::string> id;       // as the file spells it
};

// Finds the header and the separator by what names the most variables, and passes the lines up to
// the header's end. Warns of any title that it passes.
absl::StatusOr<Parsed<Header>> ReadHeader(LineReader& lines, const Model& names,
                                          const OtherColumns& others);

}  // namespace bracket::cli
