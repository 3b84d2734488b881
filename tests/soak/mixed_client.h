#pragma once

#include <map>
#include <mutex>
#include <string>

#include "lib/runtime/random.h"
#include "lib/runtime/stop.h"
#include "tests/server/server_process.h"
#include "tests/soak/cases.h"

namespace bracket::test {

// What the clients saw. Thread-safe.
class Tally {
 public:
  void Count(const std::string& what, int64_t count = 1);
  // Prints the first few at once.
  void Fault(const std::string& what);
  // Prints the counts. True if there was no fault, and some bounds were checked.
  bool Report() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, int64_t> counts_;
  int faults_ = 0;
};

// One client, which does one thing after another at random.
class MixedClient {
 public:
  MixedClient(int number, std::unique_ptr<Stub> stub, CaseBook& book, Tally& tally, const Stop& end)
      : name_("churn-" + std::to_string(number)),
        stub_(std::move(stub)),
        book_(book),
        tally_(tally),
        end_(end),
        random_(number) {}

  void Run();

 private:
  enum class Reader { kPrompt, kStalled, kCancels, kStops };

  void AskEasy();
  void AskHard(Reader reader, bool named);
  void AskBatch();
  void Compile();
  void Churn();
  void AskBadly();
  void Watch();

  absl::Status Stream(KnownCase& known, const v1::Query& query, Reader reader);
  void Check(KnownCase& known, const v1::Update& update);
  // Counts `status`, which is a fault unless it is OK, UNAVAILABLE or `excused`.
  void Expect(const std::string& action, const absl::Status& status,
              absl::StatusCode excused = absl::StatusCode::kOk);
  KnownCase& Pick(std::deque<KnownCase>& cases);
  v1::Query WithRandomTime(v1::Query query);
  void Pause(double seconds) const;

  const std::string name_;
  const std::unique_ptr<Stub> stub_;
  CaseBook& book_;
  Tally& tally_;
  const Stop& end_;
  Random random_;
};

}  // namespace bracket::test
