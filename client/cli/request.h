#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "client/client.h"
#include "lib/io/file.h"

// Turns a command line and its files into requests.
namespace bracket::cli {

// Whatever keeps a file from being read is FAILED_PRECONDITION: a fault of the program's input.
absl::StatusOr<FileBytes> ReadInput(const std::string& path,
                                    int64_t max_bytes = FileBytes::kMaxBytes);

absl::StatusOr<v1::LoadModelResponse> LoadFile(Client& client, const std::string& name,
                                               const std::string& path, bool replace);

// The query, with --time as its limit. Without a server, this loads the model.
absl::StatusOr<v1::Query> MakeQuery(const Arguments& arguments, Client& client);

void SetTime(double seconds, v1::Query& query);

}  // namespace bracket::cli
