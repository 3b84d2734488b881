#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lib/io/read_options.h"
#include "lib/model/factor_graph.h"

namespace bracket {

// A file's length bounds most of what it can ask for. These bound what costs it next to nothing.

// A scope is a clique, whose edges are the square of its length.
inline constexpr int kMaxArity = 1000;

// An answer lists every state, also those of variables that are in no factor.
struct TooManyFreeStates {
  int variable = 0;  // the one that passes the limit
  std::string cause;
};
std::optional<TooManyFreeStates> CheckVariablesInNoFactor(const FactorGraph& graph);

// The memory that one file's model may take. Ask before allocating.
class ModelAllowance {
 public:
  // Of tables that the file does not spell out, because they are sparse or shared.
  static constexpr int64_t kMaxImpliedTable = int64_t{1} << 25;
  static constexpr int64_t kMaxImpliedEntries = int64_t{1} << 28;

  // A cost network keeps each entry twice: exactly, and as a log.
  enum class Entries { kLogs = 8, kCosts = 16 };

  ModelAllowance(const ReadOptions& options, Entries entries)
      : bytes_(options), entry_bytes_(static_cast<int>(entries)) {}

  bool Take(double bytes) { return bytes_.Take(bytes); }
  // Besides its own size, each costs about eight entries in the allocator's and reader's records.
  bool TakeFactors(double count) { return Take(count * (sizeof(Factor) + 8 * entry_bytes_)); }
  bool TakeTable(size_t arity, double entries) {
    return Take(arity * sizeof(int) + entries * entry_bytes_);
  }
  bool TakeImpliedTable(size_t arity, double entries);
  bool TakeNames(double count) { return Take(count * sizeof(std::string)); }

  // The cause to report once a request has failed.
  std::string Refusal() const { return refusal_.empty() ? bytes_.Refusal() : refusal_; }

 private:
  ReadAllowance bytes_;
  int entry_bytes_;
  double implied_entries_ = 0;
  std::string refusal_;
};

}  // namespace bracket
