#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lib/buckets/sum/product_tree.h"
#include "lib/kernel/sparse_product.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/stop.h"

namespace bracket {

// A binary cluster tree that holds only the entries which some possible assignment uses, with every
// index worked out. It serves any evidence; a ClusterTreeRunner runs it. Immutable.
//
// Table i is factor i, and after the factors comes the result of each step. The last is the total.
struct ClusterTree {
  struct Table {
    uint32_t first = 0;  // of its entries, among those of all tables
    uint32_t size = 0;
    int consumer = -1;  // the table that it is multiplied into
  };
  struct Step {
    int x = 0, y = 0;
    uint32_t first_run = 0, run_count = 0, first_term = 0;
    bool rescales = false;  // so many factors have come together that the range needs a look
  };
  // The state of one variable in each entry of one table.
  struct Column {
    int table = 0;
    uint32_t first_state = 0;
  };

  // `graph` is as WithUnariesFolded makes it, and `tree` has no slices. Empty if stopped, if it
  // takes more than `most_terms` terms, or if plain doubles do not suit the graph. No assignment
  // being possible counts as that.
  static std::optional<ClusterTree> Compile(const FactorGraph& graph, const ProductTree& tree,
                                            int64_t most_terms, const Stop& stop);
  // An upper estimate of what Compile holds at once.
  static constexpr int kCompilingBytesPerTerm = 64;

  int factor_count() const { return static_cast<int>(tables.size() - steps.size()); }
  uint32_t entries() const { return tables.back().first + tables.back().size; }
  SparseProduct Product(const Step& step) const {
    return {{&runs[step.first_run], step.run_count}, &terms[step.first_term]};
  }
  std::span<const Column> Mentions(int variable) const {
    return {&mentions[first_mention[variable]], mentions.data() + first_mention[variable + 1]};
  }
  // Of one run up and down the tree without evidence, roughly.
  double Seconds() const;
  int64_t Bytes() const;

  std::vector<int> domains;
  std::vector<Table> tables;
  std::vector<Step> steps;
  std::vector<SparseProduct::Run> runs;
  std::vector<SparseProduct::Term> terms;

  std::vector<uint16_t> states;         // of the columns
  std::vector<Column> mentions;         // variable after variable, its factors
  std::vector<uint32_t> first_mention;  // of each variable, and then the end
  std::vector<Column> homes;            // where each variable's answer is cheapest to read

  // The sums without evidence. Each factor is divided by its largest entry, and each step's result
  // by 2 to the power of its shift.
  std::vector<double> priors;
  std::vector<int> prior_shifts;
  double log_scale = 0;  // what dividing the factors took out
  double log_total = 0;
  int width = 0;  // the variables of the largest step
};

}  // namespace bracket
