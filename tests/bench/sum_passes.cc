// Times Z, and all marginals, on one simplified model and one product tree, on one thread.
//   sum_passes STEM...    reads STEM.uai and STEM.evid

#include <algorithm>
#include <cstdio>
#include <string>

#include "lib/buckets/sum/anneal.h"
#include "lib/buckets/sum/evaluator.h"
#include "lib/order/order_search.h"
#include "lib/simplify/for_sum.h"
#include "tests/bench/sum_files.h"

namespace bracket {
namespace {

void TimePasses(const std::string& stem, const ObservedModel& model) {
  const Stop never;
  Workers alone(1);
  const Resources resources{never, alone, std::make_shared<MemoryBudget>(int64_t{8} << 30)};
  Editor editor(Condition(model.graph, model.evidence));
  for (int variable = 0; variable < editor.variable_count(); ++variable) editor.Want(variable);
  const FactorGraph graph = WithUnariesFolded(SimplifyForSum(std::move(editor), {}, never).graph);
  OrderSearch orders(graph, 0, never);
  orders.Improve(5e7, never);
  Random random(0);
  const ProductTree tree =
      Anneal(graph, *TreeOfOrder(graph, orders.best().variables, never), 0.4, 1e8, random, never);

  std::printf("%-20s", stem.substr(stem.rfind('/') + 1).c_str());
  for (const SumPasses passes :
       {SumPasses::kTotal, SumPasses::kMarginals, SumPasses::kRecomputed}) {
    const SumProgram program = *SumProgram::Make(graph, tree, passes, never);
    const SumEvaluator evaluator(graph, program);
    const std::optional<Slab> arena =
        Slab::Make(resources.memory, static_cast<double>(program.arena_entries));
    if (!arena) break;
    // The first run also pays for fresh pages.
    for (const char* label : {"  | first", " again"}) {
      const Clock::time_point start = Clock::now();
      evaluator.Run({}, arena->data(), resources);
      std::printf("%s %7.1f ms", label, 1e3 * SecondsSince(start));
    }
    std::printf(" %5.0f MB", 1e-6 * static_cast<double>(arena->bytes()));
  }
  std::puts("");
}

}  // namespace
}  // namespace bracket

int main(int argc, char** argv) {
  std::puts("columns: Z | all marginals | all marginals with recomputation");
  for (int i = 1; i < argc; ++i) bracket::TimePasses(argv[i], bracket::ReadOrExit(argv[i]));
}
