#pragma once

#include <memory>
#include <vector>

#include "lib/solve/compiled_model.h"

namespace bracket::test {

// One to three, with zeros, weights above 1, and sometimes two on one variable.
std::vector<Likelihood> RandomLikelihoods(const FactorGraph& graph, uint64_t seed);

// Asks the model for each task but meu with CheckedSolve, under `auto` and under two named
// algorithms that the seed picks, with the evidence and likelihoods of `given`. `auto` must finish,
// and so must an exact algorithm if `exact_ones_finish`.
void CheckEveryTask(const std::shared_ptr<const CompiledModel>& model, const Query& given,
                    uint64_t seed, bool exact_ones_finish = true);

}  // namespace bracket::test
