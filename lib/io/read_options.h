#pragma once

#include <cstdint>
#include <string>

namespace bracket {

struct ReadOptions {
  // The most that a reader may allocate for decompressed text and tables together. A file that
  // needs more is refused with RESOURCE_EXHAUSTED before its tables are allocated.
  int64_t max_bytes = int64_t{16} << 30;
};

// What is left of ReadOptions::max_bytes while one file is read.
class ReadAllowance {
 public:
  explicit ReadAllowance(const ReadOptions& options)
      : limit_(options.max_bytes), left_(static_cast<double>(limit_)) {}

  // Call before allocating. The bytes are a double because declared sizes overflow integers.
  bool Take(double bytes) { return (left_ -= bytes) >= 0; }
  // The cause to report once Take has failed.
  std::string Refusal() const {
    return "the model needs more than the " + std::to_string(limit_) +
           " bytes of memory that it may take";
  }

 private:
  int64_t limit_;
  double left_;
};

}  // namespace bracket
