#include "server/batch.h"

#include <utility>
#include <vector>

#include "lib/solve/cases/case_solver.h"
#include "server/errors.h"
#include "server/names.h"
#include "server/responses.h"

namespace bracket::server {
namespace {

absl::StatusOr<std::vector<int>> ColumnVariables(const v1::BatchRequest& first,
                                                 const Model& model) {
  NameFinder names(model);
  std::vector<int> variables;
  std::vector<bool> seen(model.domains.size());
  for (const std::string& column : first.columns()) {
    BRACKET_ASSIGN_OR_RETURN(const int variable, InField("columns", names.Variable(column)));
    if (seen[variable]) {
      return absl::InvalidArgumentError(
          absl::StrCat("columns: variable ", model.Label(variable), " is listed twice"));
    }
    seen[variable] = true;
    variables.push_back(variable);
  }
  return variables;
}

class CaseBatch final : public Batch {
 public:
  CaseBatch(const Model& model, Query query, std::vector<int> columns, v1::Update heading,
            std::unique_ptr<CaseSolver> solver)
      : model_(model),
        query_(std::move(query)),
        columns_(std::move(columns)),
        heading_(std::move(heading)),
        solver_(std::move(solver)),
        names_(model, NameFinder::Indices::kOnlyWithoutNames) {}

  int Answer(const v1::BatchRequest& request, int next, const Stop& stop,
             v1::BatchResponse& response) override {
    constexpr std::chrono::milliseconds kSlice(50);
    // A response that stays in the processor's cache is filled faster the next time.
    constexpr int64_t kLargeResponseBytes = 256 << 10;
    response.Clear();
    const Clock::time_point start = Clock::now();
    solver_->Expect(request.cases_size() - next, stop);
    int64_t bytes = 0;
    for (Clock::time_point begin = Clock::now(); next < request.cases_size();) {
      v1::Update& update = *response.add_updates();
      AnswerCase(request.cases(next++), stop, update);
      const Clock::time_point end = Clock::now();
      update.set_elapsed_seconds(std::chrono::duration<double>(end - begin).count());
      bytes += RoughBytes(update);
      if (bytes >= kLargeResponseBytes || end - start >= kSlice) break;
      begin = end;
    }
    return next;
  }

 private:
  int64_t RoughBytes(const v1::Update& update) {
    // All answers of a batch have much the same size, and measuring one takes a pass over it.
    if (update.outcome() != v1::OUTCOME_SOLVED) return static_cast<int64_t>(update.ByteSizeLong());
    if (solved_bytes_ == 0) solved_bytes_ = static_cast<int64_t>(update.ByteSizeLong());
    return solved_bytes_ + std::ssize(update.case_id());
  }

  void AnswerCase(const v1::Case& given, const Stop& stop, v1::Update& update) {
    update.MergeFrom(heading_);
    if (!given.id().empty()) update.set_case_id(given.id());
    update.set_row(given.row());
    const absl::StatusOr<const bracket::Answer*> answer = SolveCase(given, stop);
    if (answer.ok()) return FillUpdate(**answer, query_, model_, update);
    update.set_outcome(v1::OUTCOME_FAILED);
    update.set_log_lower(kLogZero);
    update.set_log_upper(kInfinity);
    update.set_error(std::string(answer.status().message()));
  }

  absl::StatusOr<const bracket::Answer*> SolveCase(const v1::Case& given, const Stop& stop) {
    if (given.states_size() != columns_.size()) {
      return absl::InvalidArgumentError(absl::StrCat("the case has ", given.states_size(),
                                                     " states for ", columns_.size(), " columns"));
    }
    evidence_.clear();
    for (int i = 0; i < given.states_size(); ++i) {
      const std::string& cell = given.states(i);
      if (cell.empty()) continue;
      const absl::StatusOr<int> state = names_.State(columns_[i], cell);
      if (state.ok()) {
        evidence_.push_back({columns_[i], *state});
      } else if (!FoldName(cell).empty()) {
        return state.status();
      }
    }
    return solver_->Solve(evidence_, stop);
  }

  const Model& model_;  // which `solver_` keeps alive
  const Query query_;
  const std::vector<int> columns_;
  const v1::Update heading_;
  const std::unique_ptr<CaseSolver> solver_;
  const NameFinder names_;
  Evidence evidence_;
  int64_t solved_bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Batch>> Batch::Create(std::shared_ptr<const CompiledModel> model,
                                                     Query query, const v1::BatchRequest& first,
                                                     v1::Update heading) {
  if (query.task == Task::kMmap || query.task == Task::kMeu)
    return absl::InvalidArgumentError("task: a batch answers mpe, pr or mar");
  const Model& definition = model->definition();
  BRACKET_ASSIGN_OR_RETURN(std::vector<int> columns, ColumnVariables(first, definition));
  BRACKET_ASSIGN_OR_RETURN(auto solver, CaseSolver::Create(std::move(model), query));
  return std::make_unique<CaseBatch>(definition, std::move(query), std::move(columns),
                                     std::move(heading), std::move(solver));
}

}  // namespace bracket::server
