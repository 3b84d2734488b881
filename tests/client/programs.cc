#include "tests/client/programs.h"

#include <fstream>

namespace bracket::test {
namespace {

Words DaemonCommand(const std::string& models, Words words) {
  words.insert(words.begin(), {"bracketd", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0",
                               "--memory", "256M"});
  if (!models.empty()) words.insert(words.end(), {"--models", models});
  return words;
}

}  // namespace

const std::string& HardUai() {
  static const std::string text = Bracket({"generate", "ising", "--rows", "32", "--wrap"}).out;
  return text;
}

std::string Example(const std::string& name) {
  return Contents(BRACKET_SOURCE_DIR "/examples/" + name);
}

std::string Contents(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

Process::Result Bracket(Words words, const Process::Setting& setting) {
  words.insert(words.begin(), "bracket");
  return Process(words, setting).Finish();
}

void ExpectBadInput(const Process::Result& result, const std::string& message) {
  EXPECT_EQ(result.status, 2) << message;
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err,
              testing::AllOf(testing::StartsWith("bracket"), testing::HasSubstr(message)));
}

Daemon::Daemon(const std::string& models, const Words& options)
    : process(DaemonCommand(models, options)) {
  for (std::string line; grpc.empty() && !(line = process.ReadErr()).empty(); log += line) {
    if (!line.starts_with("bracketd: serving")) continue;
    const Words words = absl::StrSplit(line, absl::ByAnyChar(" \n"));
    grpc = words[4];
    http = words[8];
  }
}

}  // namespace bracket::test
