#include "client/batch_call.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace bracket::remote {
namespace {

// The requests that were made and not yet answered in full. The writing thread adds them, and the
// reading thread counts off their cases.
class Unanswered {
 public:
  using Request = std::shared_ptr<v1::BatchRequest>;

  // Waits for room, and returns an empty request. Null if `stop` came first.
  Request AwaitRoom(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    room_.wait(lock, stop, [&] { return requests_.size() < kMostRequests; });
    if (stop.stop_requested()) return nullptr;
    if (spare_.empty()) return std::make_shared<v1::BatchRequest>();
    Request request = std::move(spare_.back());
    spare_.pop_back();
    lock.unlock();
    request->Clear();
    return request;
  }

  void Add(const Request& request) {
    const std::lock_guard lock(mutex_);
    requests_.push_back(request);
  }

  void CountAnswers(int count) {
    const std::lock_guard lock(mutex_);
    answered_in_first_ += count;
    while (!requests_.empty() && answered_in_first_ >= requests_.front()->cases_size()) {
      answered_in_first_ -= requests_.front()->cases_size();
      spare_.push_back(std::move(requests_.front()));
      requests_.pop_front();
      room_.notify_one();
    }
  }

  // The requests, less their answered cases. Only between attempts, when no thread is writing.
  std::deque<Request> Rest() {
    if (!requests_.empty()) {
      requests_.front()->mutable_cases()->DeleteSubrange(0, std::exchange(answered_in_first_, 0));
    }
    return requests_;
  }

 private:
  static constexpr size_t kMostRequests = 8;

  std::mutex mutex_;
  std::condition_variable_any room_;
  std::deque<Request> requests_;
  std::vector<Request> spare_;  // allocating their strings anew would be a third of the work
  int answered_in_first_ = 0;
};

class BatchCall {
 public:
  BatchCall(Replicas& replicas, const v1::BatchRequest& opening, const Client::CaseSource& source,
            const Client::AnswerSink& sink, const Terms& terms)
      : replicas_(replicas),
        opening_(opening),
        source_(source),
        sink_(sink),
        terms_(terms),
        retries_(replicas.NewRetries()) {}

  absl::Status Finish() {
    for (bool again = false;; again = true) {
      const absl::StatusOr<Replicas::Route> route = replicas_.Balanced(again);
      absl::Status status = route.ok() ? Attempt(*route->link) : route.status();
      const bool may_go_on = absl::IsUnavailable(status) || absl::IsAborted(status) ||
                             (digest_ && absl::IsNotFound(status));
      if (!may_go_on || !retries_.Pause(terms_)) return status;
    }
  }

 private:
  using Stream = grpc::ClientReaderWriter<v1::BatchRequest, v1::BatchResponse>;

  absl::Status Attempt(const Link& link) {
    Link::Call call(link, terms_);
    const std::unique_ptr<Stream> stream = link.stub().SolveBatch(call.context());
    absl::Status read;
    {
      const std::jthread writer([&, rest = unanswered_.Rest()](const std::stop_token& stop) {
        Write(*stream, rest, stop);
      });
      // Unless the stream has ended, the writer may be stuck in it.
      absl::Cleanup cut_off = [&] { call.context()->TryCancel(); };
      read = Read(*stream, *call.context());
      if (read.ok()) std::move(cut_off).Cancel();
    }
    absl::Status status = call.StatusOf(stream->Finish());
    if (!read.ok()) return read;
    const bool done = source_ended_ && unanswered_.Rest().empty();
    if (done && digest_) return absl::OkStatus();
    if (done || !status.ok()) return status;
    return absl::CancelledError("the server ended the batch before its last case");
  }

  void Write(Stream& stream, const std::deque<Unanswered::Request>& rest,
             const std::stop_token& stop) {
    if (!stream.Write(opening_)) return;
    for (const Unanswered::Request& request : rest) {
      if (!stream.Write(*request)) return;
    }
    while (!source_ended_) {
      const Unanswered::Request request = unanswered_.AwaitRoom(stop);
      if (request == nullptr) return;
      source_ended_ = !source_(*request->mutable_cases());
      if (request->cases().empty()) continue;
      unanswered_.Add(request);
      if (!stream.Write(*request)) return;
    }
    stream.WritesDone();
  }

  // OK at the stream's end, and an error if the rest of it is not wanted.
  absl::Status Read(Stream& stream, const grpc::ClientContext& context) {
    bool stays = false;
    for (v1::BatchResponse response; stream.Read(&response);) {
      const Client::Updates& updates = response.updates();
      if (updates.empty()) continue;
      if (!digest_) digest_ = updates[0].model_digest();
      if (updates[0].model_digest() != *digest_) {
        return absl::AbortedError(
            "the batch lost its server, and the next has another model of that name");
      }
      const auto stopped = [](const v1::Update& update) {
        return update.stop_reason() == v1::STOP_REASON_CANCELLED;
      };
      if (std::any_of(updates.begin(), updates.end(), stopped) && !std::exchange(stays, true) &&
          replicas_.HandsOver(context.peer(), terms_)) {
        return absl::UnavailableError("the batch's replica is shutting down");
      }
      unanswered_.CountAnswers(updates.size());
      retries_.Reset();
      sink_(updates);
    }
    return absl::OkStatus();
  }

  Replicas& replicas_;
  const v1::BatchRequest& opening_;
  const Client::CaseSource& source_;
  const Client::AnswerSink& sink_;
  const Terms& terms_;
  Retries retries_;

  Unanswered unanswered_;
  bool source_ended_ = false;
  std::optional<std::string> digest_;  // of the model that answered the first case
};

}  // namespace

absl::Status RunBatch(Replicas& replicas, const v1::BatchRequest& opening,
                      const Client::CaseSource& source, const Client::AnswerSink& sink,
                      const Terms& terms) {
  return BatchCall(replicas, opening, source, sink, terms).Finish();
}

}  // namespace bracket::remote
