#include "client/cli/uai_result.h"

#include <cmath>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace bracket::cli {

std::string UaiResultText(const v1::Update& update) {
  if (update.task() == v1::TASK_PR) {
    return absl::StrFormat("PR\n%.15g\n", update.log_estimate() / std::numbers::ln10);
  }
  if (update.task() == v1::TASK_MPE) {
    if (std::isinf(update.log_lower())) return "MPE\n";
    return absl::StrCat("MPE\n", update.assignment_size(), " ",
                        absl::StrJoin(update.assignment(), " "), "\n");
  }
  if (update.task() == v1::TASK_MMAP) {
    if (update.choices().empty()) return "MMAP\n";
    std::string text = absl::StrCat("MMAP\n", update.choices_size());
    for (int i = 0; i < update.choices_size(); ++i)
      absl::StrAppend(&text, " ", update.choices(i).variable_index(), " ", update.assignment(i));
    return text + "\n";
  }
  if (update.outcome() == v1::OUTCOME_IMPOSSIBLE) return "MAR\n";
  std::string text = absl::StrCat("MAR\n", update.marginals_size());
  for (const v1::Marginal& marginal : update.marginals()) {
    absl::StrAppend(&text, " ", marginal.estimate_size());
    for (const double p : marginal.estimate()) absl::StrAppendFormat(&text, " %.15g", p);
  }
  return text + "\n";
}

}  // namespace bracket::cli
