#include "tests/lib/support/tiny_model.h"

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <utility>

namespace bracket::test {

FactorGraph TinyModel(std::vector<int> domains, const std::vector<PlainTable>& tables) {
  FactorGraph graph{.domains = std::move(domains)};
  for (const PlainTable& table : tables) {
    if (table.values.size() != TableSize(table.scope, graph.domains)) {
      std::cerr << "TinyModel: table " << graph.factors.size() << " does not fit its scope\n";
      std::abort();
    }
    graph.factors.push_back({table.scope, table.values});
    for (double& value : graph.factors.back().log_values) value = std::log(value);
  }
  return graph;
}

}  // namespace bracket::test
