#include "server/active_calls.h"

#include "absl/strings/str_cat.h"
#include "lib/model/factor_graph.h"

namespace bracket::server {

ActiveCalls::Call::Call(ActiveCalls& calls, std::string id)
    : calls_(calls), stop_(calls.all_, kInfinity), id_(std::move(id)) {
  const std::lock_guard lock(calls_.mutex_);
  calls_.stops_[id_] = &stop_;
}

ActiveCalls::Call::~Call() {
  const std::lock_guard lock(calls_.mutex_);
  calls_.stops_.erase(id_);
}

ActiveCalls::ActiveCalls() : ids_(std::chrono::system_clock::now().time_since_epoch().count()) {}

std::string ActiveCalls::NewId() {
  const std::lock_guard lock(mutex_);
  return absl::StrCat(absl::Hex(ids_.Next(), absl::kZeroPad16));
}

bool ActiveCalls::StopOne(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = stops_.find(id);
  if (found == stops_.end()) return false;
  found->second->Request();
  return true;
}

}  // namespace bracket::server
