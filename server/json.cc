#include "server/json.h"

#include <google/protobuf/util/json_util.h>

#include <array>
#include <charconv>

#include "absl/strings/str_format.h"

// Protobuf takes 2 microseconds for each number, which is longer than the solver needs for the
// marginals of many models. So the long lists of an update are written here.
namespace bracket::server {
namespace {

// The numbers are finite, as states, probabilities and the values of solutions are.
template <typename Number>
void AppendNumber(Number number, std::string& json) {
  std::array<char, 32> digits;
  json.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

template <typename Number>
void AppendNumbers(const google::protobuf::RepeatedField<Number>& numbers, std::string& json) {
  for (int i = 0; i < numbers.size(); ++i) {
    if (i > 0) json += ',';
    AppendNumber(numbers[i], json);
  }
}

void AppendString(const std::string& text, std::string& json) {
  json += '"';
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte == '"' || byte == '\\') {
      absl::StrAppendFormat(&json, "\\u%04x", byte);
    } else {
      json += static_cast<char>(byte);
    }
  }
  json += '"';
}

void AppendMarginal(const v1::Marginal& marginal, std::string& json) {
  AppendString(marginal.variable(), json += R"({"variable":)");
  AppendNumbers(marginal.estimate(), json += R"(,"estimate":[)");
  AppendNumbers(marginal.lower(), json += R"(],"lower":[)");
  AppendNumbers(marginal.upper(), json += R"(],"upper":[)");
  json += R"(],"states":[)";
  for (int i = 0; i < marginal.states_size(); ++i)
    AppendString(marginal.states(i), json += i > 0 ? "," : "");
  json += "]}";
}

void AppendSolution(const v1::Solution& solution, std::string& json) {
  AppendNumbers(solution.assignment(), json += R"({"assignment":[)");
  AppendNumber(solution.log_value(), json += R"(],"log_value":)");
  if (solution.has_cost()) AppendString(solution.cost(), json += R"(,"cost":)");
  json += R"(,"differences":[)";
  for (int i = 0; i < solution.differences_size(); ++i) {
    AppendString(solution.differences(i).variable(),
                 json += i > 0 ? R"(,{"variable":)" : R"({"variable":)");
    AppendString(solution.differences(i).state(), json += R"(,"state":)");
    json += '}';
  }
  json += "]}";
}

// `opening` cannot occur inside a string, where its quotes would be escaped.
void FillList(const std::string& opening, const std::string& items, std::string& json) {
  json.insert(json.find(opening) + opening.size(), items);
}

}  // namespace

std::string JsonLine(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string line;
  // This fails only for a message of over 2 GiB.
  static_cast<void>(google::protobuf::util::MessageToJsonString(message, &line, options));
  return line + '\n';
}

std::string JsonLine(v1::Update update) {
  std::string assignment;
  AppendNumbers(update.assignment(), assignment);
  std::string marginals;
  for (const v1::Marginal& marginal : update.marginals()) {
    if (!marginals.empty()) marginals += ',';
    AppendMarginal(marginal, marginals);
  }
  std::string solutions;
  for (const v1::Solution& solution : update.solutions()) {
    if (!solutions.empty()) solutions += ',';
    AppendSolution(solution, solutions);
  }
  update.clear_solutions();
  update.clear_assignment();
  update.clear_marginals();
  std::string line = JsonLine(static_cast<const google::protobuf::Message&>(update));
  FillList(R"("assignment":[)", assignment, line);
  FillList(R"("marginals":[)", marginals, line);
  FillList(R"("solutions":[)", solutions, line);
  return line;
}

}  // namespace bracket::server
