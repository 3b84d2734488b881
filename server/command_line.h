#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "server/exit_status.h"
#include "server/machine.h"

// The parts of a command line that bracketd and bracket share.
namespace bracket::server {

inline void AddThreadsOption(CLI::App& app, const std::function<void(const int&)>& set,
                             const std::string& help) {
  app.add_option_function<int>("--threads", set, help)
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("N");
}

inline void AddMemoryOption(CLI::App& app, const std::function<void(int64_t)>& set,
                            const std::string& help) {
  const auto parse = [set](const std::string& text) {
    const std::optional<int64_t> bytes = ParseBytes(text);
    if (!bytes) throw CLI::ValidationError("--memory", text + " is not a size such as 512M or 8G");
    set(*bytes);
  };
  app.add_option_function<std::string>("--memory", parse, help)->type_name("SIZE");
}

// An exit status if the program is done: it has printed help, or the usage is bad.
inline std::optional<int> ParseOrExplain(CLI::App& app, int argc, char** argv) {
  app.set_version_flag("--version", app.get_name() + " " BRACKET_VERSION);
  app.failure_message([name = app.get_name()](const CLI::App*, const CLI::Error& error) {
    return name + ": " + error.what() + "\nRun with --help for the usage.\n";
  });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsageStatus;
  }
  return std::nullopt;
}

}  // namespace bracket::server
