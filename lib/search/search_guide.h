#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/search/lookahead.h"

namespace bracket {

// What search derives from a max-product tree, made on first use and then kept. Thread-safe.
class SearchGuide {
 public:
  explicit SearchGuide(std::shared_ptr<const MiniBucketTree> tree) : tree_(std::move(tree)) {}

  std::shared_ptr<const SearchSpace> Space() const;
  // Errors that were evaluated with at least these limits.
  absl::StatusOr<std::shared_ptr<const BucketErrors>> Errors(const BucketErrorOptions& options,
                                                             const Resources& resources) const;
  absl::StatusOr<std::shared_ptr<const Lookahead>> LookaheadFor(
      const LookaheadOptions& options, const BucketErrorOptions& error_options,
      const Resources& resources) const;

  // Of the error tables and the look-ahead subtrees.
  int64_t LookaheadBytes() const;

 private:
  const std::shared_ptr<const MiniBucketTree> tree_;
  // Never held during long work, which two first users may therefore both do.
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const SearchSpace> space_;
  mutable std::shared_ptr<const BucketErrors> errors_;
  mutable double error_entries_ = 0;
  mutable std::vector<std::shared_ptr<const Lookahead>> lookaheads_;  // on errors_, oldest first
};

}  // namespace bracket
