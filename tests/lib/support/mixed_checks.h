#pragma once

// What enumeration says of marginal MAP, the K best and expected utility.

#include <map>
#include <vector>

#include "lib/model/model.h"
#include "lib/solve/answer.h"
#include "lib/solve/query.h"

namespace bracket::test {

// Every assignment of positive weight that agrees with the evidence.
std::vector<Solution> AllSolutions(const FactorGraph& graph, const Evidence& evidence);
Assignment Cut(const Assignment& states, const std::vector<int>& variables);

// What each possible choice is worth.
struct Values {
  std::map<Assignment, double> of;
  double best = kLogZero;

  double Of(const Assignment& choice) const {
    return of.contains(choice) ? of.at(choice) : kLogZero;
  }
};

Values ConditionalSumsOf(const FactorGraph& graph, const Query& query);
Values ExpectedUtilitiesOf(const Model& model, const Evidence& evidence);
void CheckChoice(const Values& truth, const Answer& answer, double lower, double upper);
void CheckMmap(const Values& truth, const Answer& answer);

// From one variable to all that are not observed, in no particular order.
Query RandomMmap(const FactorGraph& graph, uint64_t seed);

// Heaviest first.
std::vector<double> SortedWeights(const std::vector<Solution>& solutions);
// A last answer must have every rank proved.
void CheckRanking(const FactorGraph& graph, const Query& query, const std::vector<double>& truth,
                  const Answer& answer);

}  // namespace bracket::test
