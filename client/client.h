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

struct CallOptions {
  // The call's deadline, from its start. A query ends a little earlier, with its best answer.
  std::optional<std::chrono::milliseconds> timeout;
  // Abandons the call, which returns CANCELLED.
  std::stop_token cancel;
  // Solve only: ends the query early, with its best answer so far.
  std::stop_token stop;
};

// The calls of bracket.proto, which describes them and their errors. Each blocks until it is done.
// Thread-safe. A subclass supplies the transport.
class Client {
 public:
  using UpdateCallback = std::function<void(const v1::Update&)>;

  // A client of the server at HOST:PORT. It connects at its first call, and again when it must.
  static std::unique_ptr<Client> Connect(const std::string& address);

  virtual ~Client() = default;

  // `bytes` is the whole model file. Leave the header's `data` and `finish` unset.
  virtual absl::StatusOr<v1::LoadModelResponse> LoadModel(const v1::LoadModelRequest& header,
                                                          std::string_view bytes,
                                                          const CallOptions& options) = 0;
  virtual absl::Status UnloadModel(const std::string& name, const CallOptions& options) = 0;
  // All pages.
  absl::StatusOr<std::vector<v1::Model>> ListModels(const CallOptions& options);
  virtual absl::StatusOr<v1::ModelDescription> DescribeModel(const std::string& name,
                                                             const CallOptions& options) = 0;
  virtual absl::StatusOr<v1::CompileModelResponse> CompileModel(const v1::Query& query,
                                                                const CallOptions& options) = 0;
  virtual absl::StatusOr<v1::BucketErrors> GetBucketErrors(const v1::Query& query,
                                                           const CallOptions& options) = 0;

  // Returns the last update. `on_update`, if set, gets every update on this thread, the last too.
  // It may take its time: the solve goes on meanwhile.
  absl::StatusOr<v1::Update> Solve(const v1::Query& query, const CallOptions& options = {},
                                   const UpdateCallback& on_update = nullptr);
  virtual absl::Status StopQuery(const std::string& query_id, const CallOptions& options) = 0;

 private:
  virtual absl::StatusOr<v1::ListModelsResponse> ListPage(const v1::ListModelsRequest& request,
                                                          const CallOptions& options) = 0;
  // Returns the last update. `on_running`, if set, gets those before it.
  virtual absl::StatusOr<v1::Update> RunQuery(const v1::Query& query, const CallOptions& options,
                                              const UpdateCallback& on_running) = 0;
};

}  // namespace bracket
