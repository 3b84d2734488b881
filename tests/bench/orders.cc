// Order quality against effort: log2 of the total table size at first, and after more and more
// steps of search.
//
//   orders STEPS MODEL.uai...   each under the evidence in MODEL.evid, if there is such a file
//   orders STEPS                generated grids and networks of up to a million variables

#include <cstdio>
#include <filesystem>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "lib/generate/generate.h"
#include "lib/io/file.h"
#include "lib/io/formats.h"
#include "lib/io/uai_evidence.h"
#include "lib/order/order_search.h"

namespace bracket {
namespace {

void Report(const std::string& name, const FactorGraph& graph, double most_steps) {
  const Stop never;
  const Clock::time_point start = Clock::now();
  OrderSearch search(graph, 1, never);
  std::printf("%-22s", name.c_str());
  double spent = 0;
  for (int64_t total = 10'000'000;; total *= 10) {
    std::printf(" | %6.1f (width %3d) %8.2f ms", search.best().log2_total_size,
                search.best().induced_width, 1e3 * SecondsSince(start));
    if (static_cast<double>(total) > most_steps) break;
    search.Improve(static_cast<double>(total) - spent, never);
    spent = static_cast<double>(total);
  }
  std::printf("\n");
}

absl::Status ReportFile(std::filesystem::path path, double most_steps) {
  auto model = ReadModelFile(path);
  if (!model.ok()) return model.status();
  FactorGraph& graph = model->value;
  if (std::filesystem::exists(path.replace_extension("evid"))) {
    const auto bytes = FileBytes::Read(path);
    if (!bytes.ok()) return bytes.status();
    const auto evidence = ReadUaiEvidence(bytes->view(), path.string(), graph.domains);
    if (!evidence.ok()) return evidence.status();
    // Orders read no tables, so these need not be sliced.
    for (const Observation& observation : evidence->value) graph.domains[observation.variable] = 1;
  }
  Report(path.stem(), graph, most_steps);
  return absl::OkStatus();
}

absl::Status ReportGenerated(double most_steps) {
  for (const int side : {10, 100, 316, 1000}) {
    for (const GenerateOptions& options :
         {GenerateOptions{.family = Family::kIsing, .rows = side},
          GenerateOptions{.family = Family::kRandom, .variables = side * side}}) {
      const auto generated = Generate(options);
      if (!generated.ok()) return generated.status();
      Report(absl::StrCat(options.rows ? "grid " : "network ", side * side), generated->graph,
             most_steps);
    }
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace bracket

int main(int argc, char** argv) {
  double steps = 0;
  absl::Status status;
  if (argc < 2 || !absl::SimpleAtod(argv[1], &steps) || !(steps <= 1e12)) {
    status =
        absl::InvalidArgumentError("usage: orders STEPS [MODEL.uai...], with STEPS up to 1e12");
  } else if (argc == 2) {
    status = bracket::ReportGenerated(steps);
  }
  for (int i = 2; i < argc && status.ok(); ++i) status = bracket::ReportFile(argv[i], steps);
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
  return status.ok() ? 0 : 1;
}
