#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/io/model_allowance.h"
#include "lib/io/table_reader.h"
#include "lib/io/tokens.h"
#include "lib/model/factor_graph.h"

namespace bracket {

// The parts of a UAI file, which the other formats of blank-separated numbers arrange differently.
// A format's reader derives from this, and fills `graph_` part by part.
class PartsReader {
 protected:
  // `noun` is the format's word for a factor. Both views must outlive this object.
  PartsReader(std::string_view bytes, std::string_view file_name, ModelAllowance allowance,
              const char* noun = "factor")
      : tokens_(bytes, file_name), allowance_(std::move(allowance)), noun_(noun) {}

  // How many there are of `thing`, each of which takes at least `tokens_each` of the file.
  absl::StatusOr<int> ReadCount(const std::string& thing, int tokens_each);
  absl::Status ReadDomains(int count);
  absl::Status AddFactors(int count);
  // Reads `count` variables. A `child` joins the scope after them.
  absl::Status ReadScope(int factor, int count, std::optional<int> child = std::nullopt);
  // Checks that the file and the memory can hold the factor's table, after the earlier ones.
  absl::Status PromiseTable(int factor);
  absl::Status CheckFreeVariables();
  // Each factor's size and entries.
  absl::Status ReadTables(TableEntries entries);

  // Like Tokens::Next, but a `#` within the word is no comment.
  std::string_view NextName();
  // A warning if anything follows the last factor.
  std::vector<std::string> WarnOfRest();
  // RESOURCE_EXHAUSTED, once `allowance_` has refused.
  absl::Status TooLarge(const std::string& what) const;
  // Such as "factor 3".
  std::string FactorName(size_t factor) const;

  Tokens tokens_;
  ModelAllowance allowance_;
  FactorGraph graph_;

 private:
  const char* noun_;
  Tokens domain_tokens_ = tokens_;
  std::vector<int> last_factor_of_;  // for each variable, or -1
  double promised_entries_ = 0;
};

}  // namespace bracket
