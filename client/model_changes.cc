#include "client/model_changes.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace bracket::remote {
namespace {

using Attempt = std::function<absl::Status(const Link&)>;

// One call to each replica, and what became of them.
class Round {
 public:
  Round(Replicas& replicas, const Terms& terms) : replicas_(replicas), terms_(terms) {
    const absl::StatusOr<Replicas::Route> route = replicas.Balanced(/*after_failure=*/true);
    if (route.ok() && route->several) all_ = replicas.Survey(terms);
    results_.resize(std::max<size_t>(all_.size(), 1));
  }

  size_t size() const { return results_.size(); }
  absl::Status& result(size_t i) { return results_[i]; }
  bool Reaches(size_t i) const { return all_.empty() || all_[i].status.ok(); }

  // Calls for different replicas may run side by side.
  void Ask(size_t i, const Attempt& attempt) {
    if (all_.empty()) {
      results_[i] = replicas_.OnAny(terms_, attempt);
    } else if (!Reaches(i)) {
      results_[i] = all_[i].status.status();
    } else {
      Retries retries = replicas_.NewRetries();
      do {
        results_[i] = attempt(*all_[i].link);
      } while (absl::IsUnavailable(results_[i]) && retries.Pause(terms_));
    }
  }

  // `done` is what happened to the model where all went well.
  absl::Status Outcome(const char* done) const {
    if (std::equal(results_.begin() + 1, results_.end(), results_.begin())) return results_[0];
    std::vector<std::string> misses;
    absl::Status first;
    for (size_t i = 0; i < size(); ++i) {
      first.Update(results_[i]);
      if (!results_[i].ok()) {
        misses.push_back(absl::StrCat(all_[i].address, " (", results_[i].message(), ")"));
      }
    }
    return {first.code(),
            absl::StrCat("the model was ", done, " on ", size() - misses.size(), " of ", size(),
                         " replicas; missed ", absl::StrJoin(misses, " and "))};
  }

 private:
  Replicas& replicas_;
  const Terms& terms_;
  std::vector<Replicas::Replica> all_;  // empty for one server
  std::vector<absl::Status> results_;
};

// Loads a model that another replica has taken. This one may serve it already.
absl::StatusOr<v1::LoadModelResponse> LoadAgain(const Link& link,
                                                const v1::LoadModelRequest& header,
                                                std::string_view bytes,
                                                const v1::LoadModelResponse& taken,
                                                const Terms& terms) {
  absl::StatusOr<v1::LoadModelResponse> loaded = link.Upload(header, bytes, terms);
  if (header.replace() || !absl::IsAlreadyExists(loaded.status())) return loaded;
  v1::DescribeModelRequest request;
  request.set_name(header.name());
  const auto served = link.Unary(&Stub::DescribeModel, request, terms);
  if (served.ok() && served->model().digest() == taken.model().digest()) return taken;
  return loaded;
}

}  // namespace

absl::StatusOr<v1::LoadModelResponse> LoadOnAll(Replicas& replicas,
                                                const v1::LoadModelRequest& header,
                                                std::string_view bytes, const Terms& terms) {
  Round round(replicas, terms);
  std::optional<v1::LoadModelResponse> taken;
  // In turn, so that replicas with one folder never write the same file at once.
  for (size_t i = 0; i < round.size(); ++i) {
    round.Ask(i, [&](const Link& link) {
      const auto loaded =
          taken ? LoadAgain(link, header, bytes, *taken, terms) : link.Upload(header, bytes, terms);
      // The model is no more durable than on the replica that keeps it least.
      if (loaded.ok() && (!taken || loaded->storage() != v1::STORAGE_DURABLE)) taken = *loaded;
      return loaded.status();
    });
    if (!taken && round.Reaches(i) && !absl::IsUnavailable(round.result(i))) return round.result(i);
  }
  if (absl::Status outcome = round.Outcome("loaded"); !outcome.ok()) return outcome;
  return *taken;
}

absl::Status UnloadOnAll(Replicas& replicas, const std::string& name, const Terms& terms) {
  v1::UnloadModelRequest request;
  request.set_name(name);
  Round round(replicas, terms);
  size_t absent = 0;
  for (size_t i = 0; i < round.size(); ++i) {
    round.Ask(i, [&](const Link& link) {
      return link.Unary(&Stub::UnloadModel, request, terms).status();
    });
    if (!absl::IsNotFound(round.result(i))) continue;
    if (++absent == round.size()) return round.result(i);
    round.result(i) = absl::OkStatus();
  }
  return round.Outcome("unloaded");
}

absl::StatusOr<v1::CompileModelResponse> CompileOnAll(Replicas& replicas, const v1::Query& query,
                                                      const Terms& terms) {
  Round round(replicas, terms);
  std::vector<absl::StatusOr<v1::CompileModelResponse>> responses(round.size());
  InParallel(round.size(), [&](size_t i) {
    round.Ask(i, [&](const Link& link) {
      responses[i] = link.Unary(&Stub::CompileModel, query, terms);
      return responses[i].status();
    });
  });
  if (absl::Status outcome = round.Outcome("compiled"); !outcome.ok()) return outcome;
  return responses.front();
}

}  // namespace bracket::remote
