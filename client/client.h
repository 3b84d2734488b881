#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.pb.h"

namespace bracket {

struct ConnectOptions {
  // Use TLS, and trust the system's authorities. Each `tls_` field below implies TLS too.
  bool tls = false;
  // PEM text: the authorities to trust in place of the system's.
  std::string tls_ca;
  // PEM text, both or neither: the client's own certificate and key, for mutual TLS.
  std::string tls_certificate;
  std::string tls_key;
  // The name that the certificate of every replica must have. Default: the first address's host.
  std::string tls_name;
  // Sent with each call as a bearer token. Without TLS, anyone on the path can read it.
  std::string token;
  // A call that is UNAVAILABLE is made again, until its pauses add up to this. Zero means never.
  std::chrono::milliseconds retry_time{2000};
};

struct CallOptions {
  // The call's deadline, from its start. A query ends a little earlier, with its best answer.
  std::optional<std::chrono::milliseconds> timeout;
  // Abandons the call, which returns CANCELLED.
  std::stop_token cancel;
  // Solve only: ends the query early, with its best answer so far.
  std::stop_token stop;
};

struct ReplicaStatus {
  std::string address;
  absl::StatusOr<v1::ServerStatus> status;
};

// The calls of bracket.proto, which describes them and their errors. Each blocks until it is done.
// Thread-safe. A subclass supplies the transport.
//
// With replicas, a call goes to the next one in turn unless its comment says otherwise. One that
// has to reach them all fails if it misses any, and names those.
class Client {
 public:
  using UpdateCallback = std::function<void(const v1::Update&)>;
  using Cases = google::protobuf::RepeatedPtrField<v1::Case>;
  // Adds the next cases to an empty list: those at hand, up to some hundreds. Returns false if no
  // more will follow them. While it waits for input it should return now and then, with none.
  using CaseSource = std::function<bool(Cases&)>;
  using Updates = google::protobuf::RepeatedPtrField<v1::Update>;
  // Gets the last updates of the next cases.
  using AnswerSink = std::function<void(const Updates&)>;
  using Variable = v1::ListVariablesResponse::Variable;

  // `addresses` is HOST:PORT, or several with commas between them. Each address of each host is a
  // replica. The client connects at its first call, and again when it must. If an address or an
  // option is malformed, every call is INVALID_ARGUMENT.
  static std::unique_ptr<Client> Connect(const std::string& addresses,
                                         const ConnectOptions& options = {});

  virtual ~Client() = default;

  // On every replica. `bytes` is the whole model file. Leave the header's `data` and `finish`
  // unset.
  virtual absl::StatusOr<v1::LoadModelResponse> LoadModel(const v1::LoadModelRequest& header,
                                                          std::string_view bytes,
                                                          const CallOptions& options) = 0;
  // LoadModel with a message in place of a file.
  absl::StatusOr<v1::LoadModelResponse> LoadDefinition(const std::string& name,
                                                       const v1::ModelDefinition& definition,
                                                       bool replace, const CallOptions& options);
  // On every replica.
  virtual absl::Status UnloadModel(const std::string& name, const CallOptions& options) = 0;
  // These two give all pages.
  absl::StatusOr<std::vector<v1::Model>> ListModels(const CallOptions& options);
  absl::StatusOr<std::vector<Variable>> ListVariables(const std::string& model,
                                                      const CallOptions& options);
  virtual absl::StatusOr<v1::ModelDescription> DescribeModel(const std::string& name,
                                                             const CallOptions& options) = 0;
  // On every replica.
  virtual absl::StatusOr<v1::CompileModelResponse> CompileModel(const v1::Query& query,
                                                                const CallOptions& options) = 0;
  virtual absl::StatusOr<v1::BucketErrors> GetBucketErrors(const v1::Query& query,
                                                           const CallOptions& options) = 0;

  // Returns the last update. `on_update`, if set, gets every update on this thread, the last too.
  // It may take its time: the solve goes on meanwhile.
  //
  // If its replica dies or shuts down, the query goes on elsewhere under a new id, with the time
  // that is left. Its bounds never loosen. ABORTED if the model is another there.
  absl::StatusOr<v1::Update> Solve(const v1::Query& query, const CallOptions& options = {},
                                   const UpdateCallback& on_update = nullptr);
  // On whichever replica runs the query. Any id that this client has shown for it will do.
  virtual absl::Status StopQuery(const std::string& query_id, const CallOptions& options) = 0;

  // Gives `sink` the last update of each case, once, in order and on this thread. `source` may
  // run on another thread at the same time, and is never more than a few calls ahead. If the
  // replica is lost, another takes over at the first unanswered case.
  virtual absl::Status SolveBatch(const v1::Query& query, const std::vector<std::string>& columns,
                                  const CaseSource& source, const AnswerSink& sink,
                                  const CallOptions& options) = 0;

  // Follows every replica, until the request's query ends or no replica is left. `on_update` gets
  // one update at a time, on any thread.
  virtual absl::Status Watch(const v1::WatchRequest& request, const UpdateCallback& on_update,
                             const CallOptions& options) = 0;

  // One for each replica, reached or not. Never empty.
  virtual std::vector<ReplicaStatus> GetStatus(const CallOptions& options) = 0;
  // OK if some replica is serving, by gRPC's standard health check. Never retried.
  virtual absl::Status CheckHealth(const CallOptions& options) = 0;

 private:
  virtual absl::StatusOr<v1::ListModelsResponse> ListPage(const v1::ListModelsRequest& request,
                                                          const CallOptions& options) = 0;
  virtual absl::StatusOr<v1::ListVariablesResponse> ListPage(
      const v1::ListVariablesRequest& request, const CallOptions& options) = 0;
  // Returns the last update. `on_running`, if set, gets those before it.
  virtual absl::StatusOr<v1::Update> RunQuery(const v1::Query& query, const CallOptions& options,
                                              const UpdateCallback& on_running) = 0;

  template <typename Item, typename Request, typename ItemsOf>
  absl::StatusOr<std::vector<Item>> ListAll(Request request, const CallOptions& options,
                                            const ItemsOf& items_of);
};

}  // namespace bracket
