#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bracket/v1/bracket.pb.h"
#include "lib/generate/generate.h"
#include "lib/solve/query.h"

namespace bracket::cli {

enum class Command {
  kSolve,
  kBatch,
  kCompile,
  kInfo,
  kLoad,
  kUnload,
  kList,
  kWatch,
  kStatus,
  kHealth,
  kConvert,
  kGenerate
};
enum class Format { kText, kJson, kUai, kCsv };

// How to reach a server. A path that is empty was not given.
struct Access {
  bool tls = false;
  std::string tls_name;
  std::string ca_path;
  std::string certificate_path;
  std::string key_path;
  std::string token_path;
};

// A command line. A path that is empty was not given.
struct Arguments {
  Command command = Command::kSolve;
  Format format = Format::kText;
  std::string server;  // empty to run the service in this process
  Access access;
  std::string model;  // a loaded model's name with a server, and a path without one

  // All of the request but its model, its time, its files and its names.
  v1::Query query;
  // As they were typed: it takes the model to tell where a name with = or a comma ends.
  std::vector<std::string> observations;
  std::vector<std::string> variable_lists;
  double seconds = Limits().seconds;
  std::string evidence_path;
  std::string order_path;
  std::string query_path;
  bool bucket_errors = false;
  bool show_variables = false;

  std::string input_path;   // of load and batch
  std::string output_path;  // of batch, convert and generate
  bool replace = false;
  std::string id_column;
  std::vector<std::string> ignored_columns;
  v1::WatchRequest watch;

  GenerateOptions generate;
  std::string evidence_output;
  std::string bits_output;
};

// An exit status if the program is done: it has printed help, or the usage is bad.
std::optional<int> ParseArguments(int argc, char** argv, Arguments& arguments);

}  // namespace bracket::cli
