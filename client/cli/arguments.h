#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/generate/generate.h"
#include "lib/solve/query.h"

namespace bracket::cli {

enum class Command { kSolve, kCompile, kInfo, kLoad, kUnload, kList, kGenerate };
enum class Format { kText, kJson, kUai };

// A command line. A path that is empty was not given.
struct Arguments {
  Command command = Command::kSolve;
  Format format = Format::kText;
  std::string server;  // empty to run the service in this process
  std::string model;   // a loaded model's name with a server, and a path without one

  // All of the request but its model, its time and its files.
  v1::Query query;
  double seconds = Limits().seconds;
  std::string evidence_path;
  std::string order_path;
  std::string query_path;
  bool bucket_errors = false;

  std::string upload_path;
  bool replace = false;

  GenerateOptions generate;
  std::string model_output;
  std::string evidence_output;
  std::string bits_output;
};

// An exit status if the program is done: it has printed help, or the usage is bad.
std::optional<int> ParseArguments(int argc, char** argv, Arguments& arguments);

// The message of `error`, in which a request's field at the start becomes the option that sets it.
std::string InTermsOfOptions(const absl::Status& error, const Arguments& arguments);

}  // namespace bracket::cli
