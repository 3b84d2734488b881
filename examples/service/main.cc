// A web service that calls Bracket. It uploads one model, then answers a request such as
// GET /marginals?Place=outdoors with the posterior marginals as JSON.
//
//     marginals_service 127.0.0.1:50051 weekend.xml 8000
//
// BRACKET_TOKEN_FILE names the server's token, if it wants one.

#include <google/protobuf/util/json_util.h>
#include <httplib.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

#include "client/client.h"

namespace {

constexpr char kModelName[] = "marginals-example";
constexpr char kHost[] = "127.0.0.1";

absl::Status Upload(bracket::Client& client, const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return absl::NotFoundError("cannot open " + path);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});

  bracket::v1::LoadModelRequest header;
  header.set_name(kModelName);
  header.set_file_name(path);  // its suffix names the format
  header.set_replace(true);
  return client.LoadModel(header, bytes, {.timeout = std::chrono::seconds(60)}).status();
}

int HttpStatus(const absl::Status& status) {
  if (absl::IsInvalidArgument(status)) return 400;
  return absl::IsUnavailable(status) ? 503 : 502;
}

void AnswerMarginals(bracket::Client& client, const httplib::Request& request,
                     httplib::Response& response) {
  bracket::v1::Query query;
  query.set_model(kModelName);
  query.set_task(bracket::v1::TASK_MAR);
  for (const auto& [variable, state] : request.params) {
    bracket::v1::Observation& observation = *query.add_observations();
    observation.set_variable(variable);
    observation.set_state(state);
  }

  // On a hard model, the best answer so far arrives just before the timeout.
  const absl::StatusOr<bracket::v1::Update> answer =
      client.Solve(query, {.timeout = std::chrono::seconds(2)}, [](const auto& update) {
        std::clog << "log Z is in [" << update.log_lower() << ", " << update.log_upper() << "]\n";
      });
  if (!answer.ok()) {
    response.status = HttpStatus(answer.status());
    response.set_content(std::string(answer.status().message()) + "\n", "text/plain");
    return;
  }

  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;  // a bound of 0 is a real value
  options.preserve_proto_field_names = true;
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(*answer, &json, options).ok()) {
    response.status = 500;
    return;
  }
  response.set_content(json + "\n", "application/json");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: marginals_service BRACKET_ADDRESS MODEL_FILE PORT (0 picks one)\n";
    return 2;
  }
  bracket::ConnectOptions options;
  if (const char* path = std::getenv("BRACKET_TOKEN_FILE")) std::ifstream(path) >> options.token;
  // One client serves all threads.
  const auto client = bracket::Client::Connect(argv[1], options);
  if (const absl::Status status = Upload(*client, argv[2]); !status.ok()) {
    std::cerr << status.message() << "\n";
    return 1;
  }

  httplib::Server server;
  server.Get("/marginals", [&](const httplib::Request& request, httplib::Response& response) {
    AnswerMarginals(*client, request, response);
  });
  int port = std::atoi(argv[3]);
  if (port == 0) {
    port = server.bind_to_any_port(kHost);
  } else if (!server.bind_to_port(kHost, port)) {
    port = -1;
  }
  if (port < 0) {
    std::cerr << "cannot listen on port " << argv[3] << "\n";
    return 1;
  }
  std::clog << "listening on " << kHost << ":" << port << "\n";
  return server.listen_after_bind() ? 0 : 1;
}
