#include "server/registry.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

absl::Status UnknownModel(const std::string& name) {
  return absl::NotFoundError(absl::StrCat("model: none named ", Quoted(name), " is loaded"));
}

}  // namespace

absl::Status CheckModelName(const std::string& name) {
  const auto forbidden = [](char c) { return c == '/' || absl::ascii_iscntrl(c); };
  if (name.empty() || name.size() > 255 || name.front() == '.' ||
      std::any_of(name.begin(), name.end(), forbidden) || !IsUtf8(name)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "name: ", Quoted(name),
        " must be 1 to 255 bytes of UTF-8, with no slash, control character or leading dot"));
  }
  return absl::OkStatus();
}

absl::Status NameTaken(const std::string& name) {
  return absl::AlreadyExistsError(absl::StrCat(
      "name: a model named ", Quoted(name), " is already loaded; ask to replace it, or unload it"));
}

absl::Status Registry::CheckAdd(const std::string& name, bool replace) const {
  const std::lock_guard lock(mutex_);
  return CheckAddLocked(name, replace);
}

absl::Status Registry::CheckAddLocked(const std::string& name, bool replace) const {
  return !replace && models_.contains(name) ? NameTaken(name) : CheckModelName(name);
}

absl::Status Registry::Add(ModelHandle model, bool replace) {
  const std::string name = model->summary.name();
  const std::lock_guard lock(mutex_);
  BRACKET_RETURN_IF_ERROR(CheckAddLocked(name, replace));
  std::swap(models_[name], model);  // the old model goes with the argument, after the lock
  return absl::OkStatus();
}

absl::Status Registry::Remove(const std::string& name) {
  std::unique_lock lock(mutex_);
  const auto removed = models_.extract(name);
  lock.unlock();
  return removed ? absl::OkStatus() : UnknownModel(name);
}

absl::StatusOr<ModelHandle> Registry::Find(const std::string& name) const {
  if (name.empty()) return absl::InvalidArgumentError("model: a name is required");
  const std::lock_guard lock(mutex_);
  const auto found = models_.find(name);
  if (found == models_.end()) return UnknownModel(name);
  return found->second;
}

std::vector<v1::Model> Registry::List(const std::string& after, int count) const {
  const std::lock_guard lock(mutex_);
  std::vector<v1::Model> page;
  for (auto next = models_.upper_bound(after); next != models_.end() && page.size() < count;
       ++next) {
    page.push_back(next->second->summary);
  }
  return page;
}

int Registry::size() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(models_.size());
}

}  // namespace bracket::server
