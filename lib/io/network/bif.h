#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/network/lexer.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/model/model.h"

namespace bracket {

inline constexpr Lexer::Syntax kBifSyntax = {
    .marks = "{}()[],;|", .line_comment = "//", .block_comments = true};

// Reads a Bayesian network in BIF, as JavaBayes, bnlearn, aGrUM and pgmpy write it. A node with
// `property function max;` stays factored. NetworkBuilder says what is checked.
absl::StatusOr<Parsed<Model>> ReadBif(std::string_view bytes, std::string_view file_name,
                                      const ReadOptions& options);

}  // namespace bracket
