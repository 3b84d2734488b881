#include "lib/solve/restate/rescale.h"

#include <algorithm>

#include "absl/numeric/int128.h"
#include "lib/model/cost_scale.h"
#include "lib/solve/objective.h"

namespace bracket {

std::shared_ptr<const CompiledModel> Rescaled(const CompiledModel& model, Query& query) {
  const CostScale* scale = Objective(model, query).steps();
  if (scale == nullptr || scale->least() == Costs::kForbidden) return nullptr;
  const Costs& costs = *model.definition().costs;
  if (scale->Resolves(2 * costs.LogWeight(scale->least()))) return nullptr;
  const auto steps = [&](int64_t cost, int64_t least) {
    return (absl::int128(cost) - least + scale->step() - 1) / scale->step();
  };
  const absl::int128 bound = steps(costs.bound, scale->least());
  Model copy{model.graph()};
  copy.costs = {.bound = static_cast<int64_t>(std::min<absl::int128>(bound, Costs::kForbidden)),
                .tables = costs.tables};
  absl::int128 worst = 0;
  for (std::vector<int64_t>& table : copy.costs->tables) {
    const int64_t least = *std::min_element(table.begin(), table.end());
    absl::int128 most = 0;
    for (int64_t& cost : table) {
      const absl::int128 excess = cost == Costs::kForbidden ? bound : steps(cost, least);
      if (excess < bound) most = std::max(most, excess);
      cost = excess < bound ? static_cast<int64_t>(excess) : Costs::kForbidden;
    }
    worst += most;
  }
  // The copy's integers must hold every feasible total.
  if (std::min(worst, bound - 1) >= Costs::kForbidden) return nullptr;
  copy.costs->FillLogs(copy);
  query.limits.gap /= scale->log_step();
  return std::make_shared<CompiledModel>(
      std::move(copy), CompiledModel::Options{model.options().memory, /*long_lived=*/false});
}

void Unscale(const CompiledModel& model, Answer& answer) {
  const CostScale& scale = *model.cost_scale();
  const auto convert = [&](std::optional<int64_t>& cost, double& log_value) {
    if (!cost) return;
    cost = static_cast<int64_t>(scale.least() + absl::int128(*cost) * scale.step());
    log_value = model.definition().costs->LogWeight(*cost);
  };
  convert(answer.cost, answer.log_lower);
  convert(answer.cost_bound, answer.log_upper);
  for (Solution& solution : answer.solutions) convert(solution.cost, solution.log_value);
}

}  // namespace bracket
