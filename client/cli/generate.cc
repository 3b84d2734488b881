#include "lib/generate/generate.h"

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/output_file.h"
#include "lib/io/uai.h"
#include "lib/io/uai_evidence.h"
#include "server/errors.h"

namespace bracket::cli {

absl::StatusOr<ExitStatus> RunGenerate(const Arguments& arguments) {
  if (!arguments.bits_output.empty() && arguments.generate.family != Family::kCoding) {
    return absl::InvalidArgumentError("bits_output: applies only to coding");
  }
  BRACKET_ASSIGN_OR_RETURN(const Generated generated, Generate(arguments.generate));
  if (!arguments.evidence_output.empty()) {
    BRACKET_RETURN_IF_ERROR(
        WriteFile(arguments.evidence_output, WriteUaiEvidence(generated.evidence)));
  }
  if (!arguments.bits_output.empty()) {
    Evidence bits;
    for (const int bit : generated.transmitted_bits) {
      bits.push_back({static_cast<int>(bits.size()), bit});
    }
    BRACKET_RETURN_IF_ERROR(WriteFile(arguments.bits_output, WriteUaiEvidence(bits)));
  }
  if (arguments.output_path.empty()) {
    Print(WriteUai(generated.graph));
  } else {
    BRACKET_RETURN_IF_ERROR(WriteFile(arguments.output_path, WriteUai(generated.graph)));
  }
  return kAnswered;
}

}  // namespace bracket::cli
