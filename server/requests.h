#pragma once

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/io/parsed.h"
#include "lib/model/model.h"
#include "lib/solve/query.h"

namespace bracket::server {

// The solver's form of a request: names are looked up, files are read, and unset limits come from
// `defaults`. The solver checks the rest. INVALID_ARGUMENT names the field or the file at fault.
absl::StatusOr<Parsed<Query>> ReadQuery(const v1::Query& request, const Model& model,
                                        const Limits& defaults);

// The size of a page of a list, of which `most` is the default too.
absl::StatusOr<int> ReadPageSize(int given, int most);

}  // namespace bracket::server
