#include "server/transport/grpc_handlers.h"

#include <chrono>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "bracket/v1/bracket.grpc.pb.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

using Context = grpc::ServerContext;
constexpr Access::Need kRead = Access::Need::kRead;
constexpr Access::Need kChange = Access::Need::kChange;

grpc::Status ToGrpc(const absl::Status& status) {
  // Clients drop a status whose message outgrows 8 KiB once it is percent-encoded.
  constexpr size_t kLongestMessage = 2000;
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kLongestMessage))};
}

template <typename Response>
absl::Status MoveInto(Response* response, absl::StatusOr<Response> result) {
  BRACKET_ASSIGN_OR_RETURN(*response, std::move(result));
  return absl::OkStatus();
}

std::string_view AuthorizationOf(const Context& context) {
  const auto found = context.client_metadata().find("authorization");
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

// These are gRPC's blocking handlers, each call on a thread of its own. The threads behind its
// callback API sleep for 100 ms after every idle second, which would delay first bounds and
// cancels.
class Handlers final : public v1::InferenceService::Service {
 public:
  Handlers(server::Service& service, Access access)
      : service_(service), access_(std::move(access)) {}

  grpc::Status LoadModel(Context* context, grpc::ServerReader<v1::LoadModelRequest>* reader,
                         v1::LoadModelResponse* response) override {
    return Handle(context, __func__, kChange, [&](const Caller& caller) {
      return MoveInto(response, Receive(*reader, caller));
    });
  }

  grpc::Status UnloadModel(Context* context, const v1::UnloadModelRequest* request,
                           v1::UnloadModelResponse*) override {
    return Handle(context, __func__, kChange, [&](const Caller& caller) {
      return service_.UnloadModel(request->name(), caller);
    });
  }

  grpc::Status ListModels(Context* context, const v1::ListModelsRequest* request,
                          v1::ListModelsResponse* response) override {
    return Handle(context, __func__, kRead,
                  [&](const Caller&) { return MoveInto(response, service_.ListModels(*request)); });
  }

  grpc::Status ListVariables(Context* context, const v1::ListVariablesRequest* request,
                             v1::ListVariablesResponse* response) override {
    return Handle(context, __func__, kRead, [&](const Caller&) {
      return MoveInto(response, service_.ListVariables(*request));
    });
  }

  grpc::Status DescribeModel(Context* context, const v1::DescribeModelRequest* request,
                             v1::ModelDescription* response) override {
    return Handle(context, __func__, kRead, [&](const Caller& caller) {
      return MoveInto(response, service_.DescribeModel(request->name(), caller));
    });
  }

  grpc::Status CompileModel(Context* context, const v1::Query* request,
                            v1::CompileModelResponse* response) override {
    return Handle(context, __func__, kRead, [&](const Caller& caller) {
      return MoveInto(response, service_.CompileModel(*request, caller));
    });
  }

  grpc::Status GetBucketErrors(Context* context, const v1::Query* request,
                               v1::BucketErrors* response) override {
    return Handle(context, __func__, kRead, [&](const Caller& caller) {
      return MoveInto(response, service_.GetBucketErrors(*request, caller));
    });
  }

  grpc::Status StreamSolve(Context* context, const v1::Query* request,
                           grpc::ServerWriter<v1::Update>* writer) override {
    // A write fails only when the caller is gone, which the service notices by itself.
    const auto write = [writer](const v1::Update& update) { writer->Write(update); };
    return Handle(context, __func__, kRead, [&](const Caller& caller) {
      const absl::StatusOr<v1::Update> last = service_.Solve(*request, caller, write);
      // WriteLast would leave it in gRPC's buffer, and outside the budget, for a slow reader.
      if (last.ok()) write(*last);
      return last.status();
    });
  }

  grpc::Status Solve(Context* context, const v1::Query* request, v1::Update* response) override {
    return Handle(context, __func__, kRead, [&](const Caller& caller) {
      return MoveInto(response, service_.Solve(*request, caller));
    });
  }

  grpc::Status StopQuery(Context* context, const v1::StopQueryRequest* request,
                         v1::StopQueryResponse*) override {
    return Handle(context, __func__, kRead,
                  [&](const Caller&) { return service_.StopQuery(request->query_id()); });
  }

  grpc::Status SolveBatch(
      Context* context,
      grpc::ServerReaderWriter<v1::BatchResponse, v1::BatchRequest>* stream) override {
    const auto read = [stream](v1::BatchRequest& request) { return stream->Read(&request); };
    const auto write = [stream](const v1::BatchResponse& response) {
      return stream->Write(response);
    };
    return Handle(context, __func__, kRead,
                  [&](const Caller& caller) { return service_.SolveBatch(read, write, caller); });
  }

  grpc::Status Watch(Context* context, const v1::WatchRequest* request,
                     grpc::ServerWriter<v1::Update>* writer) override {
    const auto send = [writer](const v1::Update& update) { return writer->Write(update); };
    return Handle(context, __func__, kRead,
                  [&](const Caller& caller) { return service_.Watch(*request, caller, send); });
  }

  grpc::Status GetStatus(Context* context, const v1::GetStatusRequest*,
                         v1::ServerStatus* response) override {
    return Handle(context, __func__, kRead, [&](const Caller&) {
      *response = service_.GetStatus();
      return absl::OkStatus();
    });
  }

 private:
  grpc::Status Handle(Context* context, const char* name, Access::Need need,
                      absl::FunctionRef<absl::Status(const Caller&)> call) {
    const std::chrono::duration<double> left =
        context->deadline() - std::chrono::system_clock::now();
    const Caller caller{left.count(), [context] { return context->IsCancelled(); },
                        context->peer()};
    const absl::Status allowed = access_.Check(AuthorizationOf(*context), need);
    if (allowed.ok()) return ToGrpc(CatchBadAlloc([&] { return call(caller); }));
    if (Observer* observer = service_.options().observer)
      observer->OnDenied(caller.peer, name, allowed);
    return ToGrpc(allowed);
  }

  absl::StatusOr<v1::LoadModelResponse> Receive(grpc::ServerReader<v1::LoadModelRequest>& reader,
                                                const Caller& caller) {
    v1::LoadModelRequest part;
    reader.Read(&part);  // an empty stream fails as one without a name does
    std::string data = std::move(*part.mutable_data());
    bool finish = part.finish();
    BRACKET_ASSIGN_OR_RETURN(const auto upload, service_.BeginUpload(std::move(part), caller));
    while (true) {
      BRACKET_RETURN_IF_ERROR(upload->Append(data));
      if (finish) return upload->Finish();
      v1::LoadModelRequest next;
      if (!reader.Read(&next)) break;
      if (next.has_definition()) {
        return upload->Abandon(
            absl::InvalidArgumentError("definition: only the first message may have one"));
      }
      data = std::move(*next.mutable_data());
      finish = next.finish();
    }
    return upload->Abandon(
        absl::InvalidArgumentError(absl::StrCat("finish: the upload ended after ", upload->size(),
                                                " bytes without a message that sets it")));
  }

  server::Service& service_;
  const Access access_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeHandlers(Service& service, const Access& access) {
  return std::make_unique<Handlers>(service, access);
}

}  // namespace bracket::server
