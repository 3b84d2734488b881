#pragma once

#include "client/cli/arguments.h"
#include "server/command_line.h"

namespace bracket::cli {

void AddGenerateOptions(CLI::App& app, Arguments& arguments);

}  // namespace bracket::cli
