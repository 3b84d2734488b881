// Finds a model's most probable explanation with the solver library, and no server.
//
//     best_explanation weekend.xml

#include <iostream>
#include <memory>
#include <utility>

#include "lib/io/formats.h"
#include "lib/solve/solver.h"

namespace {

int Fail(const absl::Status& status) {
  std::cerr << status.message() << "\n";
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return Fail(absl::InvalidArgumentError("usage: best_explanation MODEL_FILE"));
  auto file = bracket::ReadModelFile(argv[1]);
  if (!file.ok()) return Fail(file.status());
  const auto model = std::make_shared<bracket::CompiledModel>(std::move(file->value),
                                                              bracket::CompiledModel::Options{});

  const auto solver =
      bracket::Solver::Create(model, {.task = bracket::Task::kMpe, .limits = {.seconds = 10}});
  if (!solver.ok()) return Fail(solver.status());
  const auto answer = (*solver)->Run(bracket::Stop(), [&] {
    const bracket::Answer latest = (*solver)->Latest(/*detail=*/false);
    std::clog << "between " << latest.log_lower << " and " << latest.log_upper << "\n";
  });
  if (!answer.ok()) return Fail(answer.status());

  const bracket::Model& names = model->definition();
  for (int variable = 0; variable < std::ssize(answer->assignment); ++variable) {
    std::cout << names.VariableName(variable) << " = "
              << names.StateName(variable, answer->assignment[variable]) << "\n";
  }
  std::cout << "log weight " << answer->log_lower << ", and none is above " << answer->log_upper
            << "\n";
}
