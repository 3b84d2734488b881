#pragma once

#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>

#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "bracket/v1/bracket.pb.h"
#include "tests/client/process.h"

// What the tests of the client library and the CLI share.
namespace bracket::test {

using Words = std::vector<std::string>;

// The weights of the assignments 00, 01, 10 and 11 are 1, 0, 3 and 6.
inline constexpr const char* kPair = "MARKOV\n2\n2 2\n2\n1 0\n2 0 1\n2\n1 3\n4\n1 0 1 2\n";

// A model whose Z is out of reach, so that a query for it runs until it is stopped.
const std::string& HardUai();
// The text of a file in examples/.
std::string Example(const std::string& name);
std::string Contents(const std::string& path);

Process::Result Bracket(Words words, const Process::Setting& setting = {});
void ExpectBadInput(const Process::Result& result, const std::string& message);

template <typename Message = v1::Update>
std::vector<Message> JsonLines(const std::string& out) {
  std::vector<Message> messages;
  for (const std::string& line : Words(absl::StrSplit(out, '\n', absl::SkipEmpty()))) {
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(line, &messages.emplace_back()).ok())
        << line;
  }
  return messages;
}

template <typename Message = v1::Update>
Message LastLine(const std::string& out) {
  const std::vector<Message> messages = JsonLines<Message>(out);
  EXPECT_FALSE(messages.empty());
  return messages.empty() ? Message() : messages.back();
}

// A bracketd on free ports.
struct Daemon {
  // `models` may be empty.
  explicit Daemon(const std::string& models, const Words& options = {});

  // `host` and the gRPC port.
  std::string At(const std::string& host) const { return host + grpc.substr(grpc.rfind(':')); }

  Process process;
  std::string log;
  std::string grpc;
  std::string http;
};

}  // namespace bracket::test
