#include "tests/soak/cases.h"

#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "lib/generate/generate.h"
#include "lib/io/compression.h"
#include "lib/io/file.h"
#include "lib/io/uai.h"
#include "lib/runtime/random.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/shared_files.h"
#include "tests/server/test_server.h"

namespace bracket::test {
namespace {

// Moves a random weight from each table of a Bayesian network to that of its first parent. Z stays
// 1, but no table shows it.
FactorGraph Disguised(FactorGraph network) {
  Random random(1);
  for (Factor& factor : network.factors) {
    if (factor.scope.size() < 2) continue;
    const int states = network.domains[factor.scope[0]];
    std::vector<double> shifts(states);
    for (double& shift : shifts) shift = 3 * random.Uniform();
    auto& own = factor.log_values;
    auto& parents = network.factors[factor.scope[0]].log_values;
    for (size_t i = 0; i < own.size(); ++i) own[i] -= shifts[i / (own.size() / states)];
    for (size_t i = 0; i < parents.size(); ++i) parents[i] += shifts[i % states];
  }
  return network;
}

void AddEasyCases(CaseBook& book, const std::string& name, const FactorGraph& graph) {
  book.files[name] = WriteUai(graph);
  const auto shared = std::make_shared<const FactorGraph>(graph);
  for (int variable = 0; variable < 8; ++variable) {
    const Evidence evidence = {{variable, variable % 2}};
    const Truth truth = Enumerate(graph, evidence);
    for (const v1::Task task : {v1::TASK_MPE, v1::TASK_PR, v1::TASK_MAR}) {
      v1::Query query = MakeQuery(name, task, 60);
      Observe(query, evidence);
      const double value = task == v1::TASK_MPE ? truth.log_mpe : truth.log_z;
      book.easy.emplace_back(KnownCase::Facts{query, value, value, truth.marginals, shared});
    }
  }
}

void AddHardCases(CaseBook& book, const std::string& name, FactorGraph graph, bool z_is_one) {
  book.files[name] = WriteUai(graph);
  const auto shared = std::make_shared<const FactorGraph>(std::move(graph));
  for (const v1::Task task : {v1::TASK_MPE, v1::TASK_PR, v1::TASK_MAR}) {
    KnownCase::Facts facts{.query = MakeQuery(name, task), .graph = shared};
    if (z_is_one && task != v1::TASK_MPE) facts.log_lower = facts.log_upper = 0;
    book.hard.emplace_back(std::move(facts));
  }
}

}  // namespace

std::string KnownCase::Check(const v1::Update& update) {
  const double lower = update.log_lower();
  const double upper = update.log_upper();
  if (facts_.graph && update.assignment_size() > 0) {
    const Assignment assignment(update.assignment().begin(), update.assignment().end());
    if (!Close(facts_.graph->LogWeight(assignment), lower))
      return "the assignment has another weight";
  }
  for (int i = 0;
       i < std::min<int>(update.marginals_size(), static_cast<int>(facts_.marginals.size())); ++i) {
    for (int state = 0; state < facts_.marginals[i].size(); ++state) {
      const double truth = facts_.marginals[i][state];
      const v1::Marginal& given = update.marginals(i);
      if (!(given.lower(state) <= truth + 1e-9 && given.upper(state) >= truth - 1e-9))
        return "a marginal's interval misses the truth";
    }
  }
  const std::lock_guard lock(mutex_);
  if (!(lower <= facts_.log_upper + 2 * Slack(lower) &&
        upper >= facts_.log_lower - 2 * Slack(upper))) {
    return absl::StrFormat("[%.12g, %.12g] misses [%.12g, %.12g]", lower, upper, facts_.log_lower,
                           facts_.log_upper);
  }
  facts_.log_lower = std::max(facts_.log_lower, lower);
  facts_.log_upper = std::min(facts_.log_upper, upper);
  return "";
}

void AddGeneratedCases(CaseBook& book) {
  const auto grid = [](int rows) {
    return Disguised(Generate({.family = Family::kGrid, .rows = rows}).value().graph);
  };
  AddEasyCases(book, "easy-glass", SpinGlass(4));
  AddEasyCases(book, "easy-network", Generate({.variables = 10, .states = 3}).value().graph);
  AddHardCases(book, "glass-32", SpinGlass(32), false);
  AddHardCases(book, "glass-100", SpinGlass(100), false);
  AddHardCases(book, "grid-20", grid(20), true);
  AddHardCases(book, "grid-40", grid(40), true);
  AddHardCases(book, "dense",
               Disguised(Generate({.variables = 300, .parents = 4, .states = 3}).value().graph),
               true);
  book.churn = WriteUai(grid(120));
}

bool AddBenchmarkCases(CaseBook& book) {
  constexpr int64_t kLargestText = 2 << 20;
  const std::optional<std::string> folder = SharedPath("bench");
  if (!folder) return false;
  std::ifstream table(*folder + "/cases.tsv");
  for (std::string line; std::getline(table, line);) {
    // The task, the family, the name, and the two ends of the truth.
    const std::vector<std::string> cells = absl::StrSplit(line, '\t');
    if (cells[0] != "mpe" && cells[0] != "pr" && cells[0] != "mar") continue;
    v1::Task task = v1::TASK_UNSPECIFIED;
    v1::Task_Parse("TASK_" + absl::AsciiStrToUpper(cells[0]), &task);
    const std::string stem = *folder + "/models/" + cells[2];
    const FileBytes file = FileBytes::Read(stem + ".uai.xz").value();
    std::string text;
    if (!Decompress(file.view(), stem, kLargestText, text).ok()) continue;
    book.files[cells[2]] = file.view();
    v1::Query query = MakeQuery(cells[2], task);
    if (const auto evidence = FileBytes::Read(stem + ".evid"); evidence.ok())
      query.mutable_evidence_file()->set_content(std::string(evidence->view()));
    book.hard.emplace_back(KnownCase::Facts{query, std::stod(cells[3]), std::stod(cells[4])});
  }
  return true;
}

}  // namespace bracket::test
