#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "lib/io/tokens.h"

namespace bracket {

// What a file's entries are.
enum class TableEntries { kWeights, kLogs };

// Reads runs of decimal values as logs. Most models repeat a few spellings, so it remembers recent
// ones, and a repeat costs neither a parse nor a logarithm. Where most spellings are new, it stops
// looking for a while.
class TableReader {
 public:
  // `tokens` must outlive this object.
  TableReader(Tokens& tokens, TableEntries entries);

  // Returns how many entries it filled. If that is not all, BadEntry says why.
  size_t Read(std::span<double> log_values);
  absl::Status BadEntry(const std::string& what) const;

 private:
  struct Spelling {
    uint64_t head = 0;  // up to 15 bytes, padded with zeros
    uint64_t tail = 0;
    double log_value = 0;
  };

  // Both stop before anything unusual, and return how many entries they filled.
  size_t ReadRemembering(std::span<double> log_values);
  size_t ReadDirectly(std::span<double> log_values);

  size_t ReadLogs(std::span<double> log_values);

  Tokens& tokens_;
  TableEntries entries_;
  int slot_bits_;
  std::vector<Spelling> recent_;
  int64_t excess_misses_ = 0;  // over the hits, of late
  size_t direct_left_ = 0;     // entries to read before memory gets another try
};

}  // namespace bracket
