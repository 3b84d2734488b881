#include "server/http/api.h"

#include <google/protobuf/util/json_util.h>

#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "server/errors.h"
#include "server/http/events.h"
#include "server/http/replies.h"
#include "server/json.h"

namespace bracket::server::http {
namespace {

using google::protobuf::Message;

constexpr int64_t kLargestJsonBytes = 64 << 20;

absl::Status ParseJson(const std::string& json, Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (status.ok()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("this is no ", message.GetDescriptor()->name(), ": ",
                   absl::StripAsciiWhitespace(status.message().ToString().substr(0, 500))));
}

// An empty body is an empty message.
absl::Status ReadMessage(const Service& service, const Request& request, Message& message) {
  constexpr int kBytesPerByte = 8;  // the text as it grows, its wire form and the message
  constexpr int64_t kUnreservedBytes = 64 << 10;  // so that a full server still reports and stops
  std::string json;
  BRACKET_ASSIGN_OR_RETURN(Reservation room, service.memory().Reserve("the request", 0));
  BRACKET_RETURN_IF_ERROR(request.read_body([&](std::string_view part) {
    const int64_t size = std::ssize(json) + std::ssize(part);
    if (size > kLargestJsonBytes)
      return absl::ResourceExhaustedError("the request is larger than 64 MiB");
    if (size > kUnreservedBytes)
      BRACKET_RETURN_IF_ERROR(service.memory().Resize(room, "the request", kBytesPerByte * size));
    json += part;
    return absl::OkStatus();
  }));
  return json.empty() ? absl::OkStatus() : ParseJson(json, message);
}

// Each parameter of the address is a field of the message.
absl::Status ReadParameters(const Request& request, Message& message) {
  for (const auto& [name, value] : request.parameters) {
    if (!IsUtf8(absl::StrCat(name, "=", value)))
      return absl::InvalidArgumentError("a parameter of the address is not UTF-8");
  }
  return ParseJson(JsonObject(request.parameters), message);
}

template <typename Response>
absl::StatusOr<Reply> Answer(const absl::StatusOr<Response>& response) {
  if (!response.ok()) return response.status();
  return JsonReply(JsonLine(*response));
}

absl::StatusOr<Reply> Answer(const absl::Status& status) {
  if (!status.ok()) return status;
  return JsonReply("{}\n");
}

absl::StatusOr<Reply> Answer(Reply reply) { return reply; }

// `route`, handled by `call` with the body as a message of type In.
template <typename In, typename Call>
Route JsonRoute(const Service& service, Route route, Call call) {
  route.handle = [&service, call](const Request& request,
                                  const Caller& caller) -> absl::StatusOr<Reply> {
    In message;
    BRACKET_RETURN_IF_ERROR(ReadMessage(service, request, message));
    return Answer(call(std::move(message), caller));
  };
  return route;
}

absl::StatusOr<Reply> LoadModel(Service& service, const Request& request, const Caller& caller) {
  v1::LoadModelRequest header;
  BRACKET_RETURN_IF_ERROR(ReadParameters(request, header));
  BRACKET_ASSIGN_OR_RETURN(const auto upload, service.BeginUpload(std::move(header), caller));
  absl::Status appended;
  const absl::Status read =
      request.read_body([&](std::string_view part) { return appended = upload->Append(part); });
  BRACKET_RETURN_IF_ERROR(appended);
  if (!read.ok()) return upload->Abandon(read);
  return Answer(upload->Finish());
}

Reply StreamSolve(Service& service, v1::Query query, const Caller& caller) {
  return EventsReply([&service, query = std::move(query), &caller](EventWriter& events) {
    // A write fails only when the caller is gone, which the service notices by itself.
    const auto send = [&](const v1::Update& update) {
      events.Add(EventText(update));
      events.Flush();
    };
    BRACKET_ASSIGN_OR_RETURN(const v1::Update last, service.Solve(query, caller, send));
    events.Add(EventText(last));
    return absl::OkStatus();
  });
}

absl::StatusOr<Reply> Watch(Service& service, const std::shared_ptr<EventTexts>& texts,
                            const Request& request, const Caller& caller) {
  v1::WatchRequest filter;
  BRACKET_RETURN_IF_ERROR(ReadParameters(request, filter));
  BRACKET_ASSIGN_OR_RETURN(const std::shared_ptr<WatchHub::Subscription> subscription,
                           service.watch_hub().Subscribe(filter));
  return EventsReply([subscription, texts, &caller](EventWriter& events) {
    return subscription->Follow(
        [&] { return !events.Flush() || caller.gone(); },
        [&](const v1::Update& update) { return events.Add(texts->Of(update)); });
  });
}

}  // namespace

Routes ServiceRoutes(Service& service) {
  Routes routes;
  routes["/metrics"] = {.method = "GET", .handle = [&](const Request&, const Caller&) {
                          return Reply{.content_type = "text/plain; version=0.0.4; charset=utf-8",
                                       .body = service.MetricsText()};
                        }};
  routes["/events"] = {
      .method = "GET",
      .handle = std::bind_front(Watch, std::ref(service), std::make_shared<EventTexts>())};
  routes["/api/LoadModel"] = {.need = Access::Need::kChange,
                              .lasting = true,
                              .handle = std::bind_front(LoadModel, std::ref(service))};
  routes["/api/UnloadModel"] = JsonRoute<v1::UnloadModelRequest>(
      service, {.need = Access::Need::kChange},
      [&](const auto& in, const Caller& caller) { return service.UnloadModel(in.name(), caller); });
  routes["/api/ListModels"] = JsonRoute<v1::ListModelsRequest>(
      service, {}, [&](const auto& in, const Caller&) { return service.ListModels(in); });
  routes["/api/ListVariables"] = JsonRoute<v1::ListVariablesRequest>(
      service, {}, [&](const auto& in, const Caller&) { return service.ListVariables(in); });
  routes["/api/StopQuery"] = JsonRoute<v1::StopQueryRequest>(
      service, {}, [&](const auto& in, const Caller&) { return service.StopQuery(in.query_id()); });
  routes["/api/GetStatus"] = JsonRoute<v1::GetStatusRequest>(
      service, {},
      [&](const auto&, const Caller&) { return JsonReply(JsonLine(service.GetStatus())); });

  const Route lasting{.lasting = true};
  routes["/api/DescribeModel"] = JsonRoute<v1::DescribeModelRequest>(
      service, lasting, [&](const auto& in, const Caller& caller) {
        return service.DescribeModel(in.name(), caller);
      });
  routes["/api/CompileModel"] =
      JsonRoute<v1::Query>(service, lasting, std::bind_front(&Service::CompileModel, &service));
  routes["/api/GetBucketErrors"] =
      JsonRoute<v1::Query>(service, lasting, std::bind_front(&Service::GetBucketErrors, &service));
  routes["/api/Solve"] = JsonRoute<v1::Query>(
      service, lasting,
      [&](const auto& in, const Caller& caller) { return service.Solve(in, caller); });
  routes["/api/StreamSolve"] =
      JsonRoute<v1::Query>(service, lasting, std::bind_front(StreamSolve, std::ref(service)));
  return routes;
}

}  // namespace bracket::server::http
