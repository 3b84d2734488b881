#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/buckets/mini_bucket_tree.h"

namespace bracket {

// What splitting a bucket loses (Dechter, Kask, Lam and Larrosa 2016): the sum of its mini-bucket
// messages less the message that it would send whole, as logs. That is never negative, and is
// infinite where only the whole bucket sees a zero.
struct BucketError {
  Scope scope;                    // of the whole message
  const double* table = nullptr;  // null if the bucket is not split, or was only sampled
  bool sampled = false;
  // Over the entries that the mini-buckets allow and where the error is finite.
  double mean = 0;
  double mean_relative = 0;  // each error as a share of the whole message's magnitude
  double missed_zeros = 0;   // the share of allowed entries whose error is infinite

  bool Relevant(double epsilon) const { return mean > epsilon || missed_zeros > 0; }
};

struct BucketErrorOptions {
  double most_entries = 1e6;  // of one table; a larger one, or one that does not fit, is sampled
  int samples = 100'000;
  uint64_t seed = 0;
};

struct BucketErrors {
  std::vector<BucketError> buckets;  // by variable
  int pseudo_width = 0;              // the variables of the largest whole bucket
  Slab tables;
};

// The paper's Algorithm 1, on a max-product tree. CANCELLED if stopped first.
absl::StatusOr<BucketErrors> EvaluateBucketErrors(const MiniBucketTree& tree,
                                                  const BucketErrorOptions& options,
                                                  const Resources& resources);

}  // namespace bracket
