#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/io/source.h"
#include "lib/model/model.h"

namespace bracket {

enum class NodeKind { kChance, kDecision, kUtility };

// A node and its parents, while a reader gathers its numbers.
struct NodeFamily {
  NodeKind kind = NodeKind::kChance;
  int index = 0;   // among the model's variables, or its utilities
  int states = 1;  // entries in a row
  Scope parents;
  double rows = 1;
  // For messages.
  std::string what;
  int64_t at = 0;
};

// Makes a Bayesian network or an influence diagram from the nodes that a reader finds, and checks
// all that does not depend on the format. Variables are numbered as they are declared; a utility is
// a table and not a variable. After an error the builder is of no further use.
class NetworkBuilder {
 public:
  static constexpr size_t kMaxListed = 1'000'000;  // states, or parents, of one node
  static constexpr size_t kMaxTableParents = 999;
  static constexpr int kMaxNesting = 1024;  // of brackets, or of XML elements

  NetworkBuilder(Source source, ReadAllowance allowance) : source_(source), allowance_(allowance) {}

  const Model& model() const { return model_; }

  // A utility's states are ignored.
  absl::Status Declare(Word name, NodeKind kind, std::span<const Word> states);
  bool IsDeclared(std::string_view name) const {
    return nodes_by_name_.contains(std::string(name));
  }

  // Begins a node's one definition. That is all for a decision; other nodes need a Set call.
  absl::StatusOr<NodeFamily> Define(Word name, std::span<const Word> parents);

  // Adds to a list of names, within the limit.
  absl::Status AppendName(const std::string& what, Word name, std::vector<Word>& names) const;
  // Adds the log of a probability, or a utility as it is.
  absl::Status AppendEntry(const NodeFamily& family, Word number,
                           std::vector<double>& entries) const;
  absl::StatusOr<int> FindState(const NodeFamily& family, int variable, Word state) const;
  absl::Status CheckCount(const NodeFamily& family, int64_t at, const char* list, size_t found,
                          double needed) const;

  // Counts the family's table against the limits. It precedes SetTable, and any allocation.
  absl::Status ReserveTable(const NodeFamily& family);
  // The first parent is slowest, and the child fastest.
  absl::Status SetTable(const NodeFamily& family, std::vector<double> entries);
  // Both of those, for a table that the file spells out.
  absl::Status SetListedTable(const NodeFamily& family, std::vector<double> entries);

  // The same for a noisy-MAX node. Returns its rows: one for each state of each parent, then the
  // leak's.
  absl::StatusOr<int64_t> ReserveNoisy(const NodeFamily& family);
  absl::Status SetNoisy(const NodeFamily& family, std::span<const double> logs,
                        bool first_is_strongest);

  absl::Status ScaleUtility(Word name, double weight);
  // Defines the chance nodes that no definition mentions, with a warning.
  void MakeLoneVariablesUniform();

  // A network's rows are kept as written, with a warning at the first that is far from 1. In a
  // diagram that is an error, and the others are made to sum to 1.
  absl::StatusOr<Parsed<Model>> Finish() &&;

 private:
  struct Node {
    NodeKind kind;
    int index;  // as in NodeFamily
    int64_t declared_at;
    int64_t defined_at = -1;
    std::vector<int> parents;  // in nodes_
  };

  const std::string& NameOf(const Node& node) const;
  absl::Status Reserve(int64_t at, const std::string& what, double bytes);
  absl::Status AddVariable(Word name, const std::string& what, std::span<const Word> states);
  absl::Status CheckRows();

  Source source_;
  ReadAllowance allowance_;
  Model model_;
  std::vector<std::string> warnings_;
  std::vector<Node> nodes_;
  absl::flat_hash_map<std::string, int> nodes_by_name_;
  // The views are into model_.state_names, whose strings stay where they are.
  absl::flat_hash_map<std::pair<int, std::string_view>, int> states_by_name_;
  std::vector<int64_t> factor_places_;
};

}  // namespace bracket
