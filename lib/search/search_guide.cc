#include "lib/search/search_guide.h"

namespace bracket {

std::shared_ptr<const SearchSpace> SearchGuide::Space() const {
  std::unique_lock lock(mutex_);
  if (space_) return space_;
  lock.unlock();
  auto space = std::make_shared<const SearchSpace>(tree_);
  lock.lock();
  if (!space_) space_ = std::move(space);
  return space_;
}

absl::StatusOr<std::shared_ptr<const BucketErrors>> SearchGuide::Errors(
    const BucketErrorOptions& options, const Resources& resources) const {
  std::unique_lock lock(mutex_);
  if (errors_ && error_entries_ >= options.most_entries) return errors_;
  lock.unlock();
  absl::StatusOr<BucketErrors> errors = EvaluateBucketErrors(*tree_, options, resources);
  if (!errors.ok()) return errors.status();
  lock.lock();
  if (!errors_ || error_entries_ < options.most_entries) {
    errors_ = std::make_shared<const BucketErrors>(std::move(*errors));
    error_entries_ = options.most_entries;
    lookaheads_.clear();
  }
  return errors_;
}

absl::StatusOr<std::shared_ptr<const Lookahead>> SearchGuide::LookaheadFor(
    const LookaheadOptions& options, const BucketErrorOptions& error_options,
    const Resources& resources) const {
  constexpr size_t kMostKept = 8;
  absl::StatusOr<std::shared_ptr<const BucketErrors>> errors = nullptr;
  if (!options.full) errors = Errors(error_options, resources);
  if (!errors.ok()) return errors.status();
  std::unique_lock lock(mutex_);
  for (const auto& kept : lookaheads_) {
    if (kept->options() == options) return kept;
  }
  lock.unlock();
  auto lookahead = Lookahead::Plan(*Space(), *errors, options, resources);
  if (!lookahead.ok()) return lookahead;
  lock.lock();
  if (lookaheads_.size() == kMostKept) lookaheads_.erase(lookaheads_.begin());
  lookaheads_.push_back(*lookahead);
  return lookahead;
}

int64_t SearchGuide::LookaheadBytes() const {
  const std::lock_guard lock(mutex_);
  int64_t bytes = errors_ ? errors_->tables.bytes() : 0;
  for (const auto& lookahead : lookaheads_) bytes += lookahead->bytes();
  return bytes;
}

}  // namespace bracket
