#pragma once

#include "client/cli/arguments.h"
#include "server/command_line.h"

namespace bracket::cli {

// The options for a query's evidence, limits and settings.
void AddQueryOptions(CLI::App& app, Arguments& arguments);

// --variables, with this help.
CLI::Option* AddVariablesOption(CLI::App& app, Arguments& arguments, const std::string& help);

}  // namespace bracket::cli
