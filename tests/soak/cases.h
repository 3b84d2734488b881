#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "bracket/v1/bracket.pb.h"
#include "lib/model/factor_graph.h"

namespace bracket::test {

// A query, and what is known of its answer. Thread-safe.
class KnownCase {
 public:
  struct Facts {
    v1::Query query;
    double log_lower = kLogZero;
    double log_upper = kInfinity;
    std::vector<std::vector<double>> marginals;  // of the first variables
    std::shared_ptr<const FactorGraph> graph;    // to score assignments, if it is at hand
  };

  explicit KnownCase(Facts facts) : facts_(std::move(facts)) {}

  const v1::Query& query() const { return facts_.query; }
  // What is wrong with `update`, or empty. Its bounds are known from then on, so that answers have
  // to agree with each other even where nobody knows the truth.
  std::string Check(const v1::Update& update);

 private:
  std::mutex mutex_;
  Facts facts_;
};

struct CaseBook {
  std::map<std::string, std::string> files;  // UAI, perhaps compressed, by model name
  std::deque<KnownCase> easy;                // solved in milliseconds
  std::deque<KnownCase> hard;
  std::string churn;  // a file of some megabytes, whose log Z is 0
};

void AddGeneratedCases(CaseBook& book);
// Those of ../shared/bench whose files are small. False if it is absent.
bool AddBenchmarkCases(CaseBook& book);

}  // namespace bracket::test
