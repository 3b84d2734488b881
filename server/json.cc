#include "server/json.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string_view>

// Protobuf takes 2 microseconds for each number, which is longer than the solver needs for a whole
// case of many models. So updates are written here.
namespace bracket::server {
namespace {

// Appends JSON to a string, through a small buffer since the pieces are tiny.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& json) : json_(json) {}
  ~JsonWriter() { Drain(); }

  // `text` is short.
  void Raw(std::string_view text) {
    Reserve(text.size());
    std::memcpy(end_, text.data(), text.size());
    end_ += text.size();
  }

  // `key` has its quotes, its colon and what comes before it.
  template <typename Value>
  void Field(std::string_view key, const Value& value) {
    Raw(key);
    Write(value);
  }

  void Write(bool flag) { Raw(flag ? "true" : "false"); }
  void Write(int32_t number) { Digits(number); }

  void Write(int64_t number) {
    Raw("\"");
    Digits(number);
    Raw("\"");
  }

  void Write(double number) {
    if (std::isfinite(number)) return Digits(number);
    Raw(std::isnan(number) ? R"("NaN")" : number > 0 ? R"("Infinity")" : R"("-Infinity")");
  }

  void Write(const std::string& text) {
    Raw("\"");
    constexpr size_t kPiece = 256;
    for (size_t start = 0; start < text.size(); start += kPiece) {
      const std::string_view piece = std::string_view(text).substr(start, kPiece);
      Reserve(6 * piece.size());
      char* end = end_;  // a local stays in a register
      for (const unsigned char byte : piece) {
        if (byte >= ' ' && byte != '"' && byte != '\\') {
          *end++ = static_cast<char>(byte);
        } else {
          end = std::copy_n("\\u00", 4, end);
          for (const int digit : {byte >> 4, byte & 15}) *end++ = "0123456789abcdef"[digit];
        }
      }
      end_ = end;
    }
    Raw("\"");
  }

  template <typename Item>
  void Write(const google::protobuf::RepeatedField<Item>& items) {
    List(items);
  }
  template <typename Item>
  void Write(const google::protobuf::RepeatedPtrField<Item>& items) {
    List(items);
  }

  void Write(const v1::Marginal& marginal) {
    Field(R"({"variable":)", marginal.variable());
    Probabilities(marginal);
    Field(R"(,"states":)", marginal.states());
    Raw("}");
  }

  void Write(const v1::Choice& choice) {
    Field(R"({"variable":)", choice.variable());
    Field(R"(,"state":)", choice.state());
    Field(R"(,"variable_index":)", choice.variable_index());
    Raw("}");
  }

  void Write(const v1::Observation& observation) {
    Field(R"({"variable":)", observation.variable());
    Field(R"(,"state":)", observation.state());
    Raw("}");
  }

  void Write(const v1::Solution& solution) {
    Field(R"({"assignment":)", solution.assignment());
    Field(R"(,"log_value":)", solution.log_value());
    Field(R"(,"differences":)", solution.differences());
    if (solution.has_cost()) Field(R"(,"cost":)", solution.cost());
    Raw("}");
  }

  void Write(const v1::SamplingInterval& interval) {
    Field(R"({"log_lower":)", interval.log_lower());
    Field(R"(,"log_upper":)", interval.log_upper());
    Field(R"(,"confidence":)", interval.confidence());
    Field(R"(,"sample_count":)", interval.sample_count());
    Raw("}");
  }

  void Write(const v1::Update& update) {
    Field(R"({"query_id":)", update.query_id());
    Field(R"(,"model":)", update.model());
    Field(R"(,"model_digest":)", update.model_digest());
    Field(R"(,"task":)", v1::Task_Name(update.task()));
    if (update.has_row()) Field(R"(,"row":)", update.row());
    if (update.has_case_id()) Field(R"(,"case_id":)", update.case_id());
    Field(R"(,"elapsed_seconds":)", update.elapsed_seconds());
    Field(R"(,"outcome":)", v1::Outcome_Name(update.outcome()));
    Field(R"(,"stop_reason":)", v1::StopReason_Name(update.stop_reason()));
    if (update.has_error()) Field(R"(,"error":)", update.error());
    Field(R"(,"log_lower":)", update.log_lower());
    Field(R"(,"log_upper":)", update.log_upper());
    if (update.has_log_estimate()) Field(R"(,"log_estimate":)", update.log_estimate());
    if (update.has_utility_lower()) Field(R"(,"utility_lower":)", update.utility_lower());
    if (update.has_utility_upper()) Field(R"(,"utility_upper":)", update.utility_upper());
    if (update.has_cost()) Field(R"(,"cost":)", update.cost());
    if (update.has_cost_bound()) Field(R"(,"cost_bound":)", update.cost_bound());
    if (update.has_proved_rank_count())
      Field(R"(,"proved_rank_count":)", update.proved_rank_count());
    Field(R"(,"nodes":)", update.nodes());
    Field(R"(,"method":)", update.method());
    if (update.has_width_used()) Field(R"(,"width_used":)", update.width_used());
    if (update.has_converged()) Field(R"(,"converged":)", update.converged());
    if (update.has_sampling()) Field(R"(,"sampling":)", update.sampling());
    Field(R"(,"warnings":)", update.warnings());
    Field(R"(,"assignment":)", update.assignment());
    Field(R"(,"marginals":)", update.marginals());
    Field(R"(,"choices":)", update.choices());
    Field(R"(,"solutions":)", update.solutions());
    Raw("}");
  }

 private:
  static constexpr size_t kNumberBytes = 32;  // more than any takes, with its comma

  // In an exact answer the three lists are the same, and one costs more to print than all the rest.
  void Probabilities(const v1::Marginal& marginal) {
    const auto& estimates = marginal.estimate();
    const auto is_estimates = [&](const auto& bounds) {
      return std::equal(bounds.begin(), bounds.end(), estimates.begin(), estimates.end());
    };
    const size_t most_bytes = 3 * kNumberBytes * (estimates.size() + 2);
    const bool copies = most_bytes <= buffer_.size() && is_estimates(marginal.lower()) &&
                        is_estimates(marginal.upper());
    if (copies) Reserve(most_bytes);  // so that the text stays in the buffer
    Raw(R"(,"estimate":)");
    const char* const start = end_;
    Write(estimates);
    const std::string_view text(start, copies ? end_ - start : 0);
    Raw(R"(,"lower":)");
    copies ? Raw(text) : Write(marginal.lower());
    Raw(R"(,"upper":)");
    copies ? Raw(text) : Write(marginal.upper());
  }

  template <typename Items>
  void List(const Items& items) {
    Raw("[");
    for (int i = 0; i < items.size(); ++i) {
      if (i > 0) Raw(",");
      Write(items[i]);
    }
    Raw("]");
  }

  template <typename Number>
  void Digits(Number number) {
    Reserve(kNumberBytes);
    end_ = std::to_chars(end_, end_ + kNumberBytes, number).ptr;
  }

  void Reserve(size_t bytes) {
    if (buffer_.data() + buffer_.size() - end_ < bytes) Drain();
  }

  void Drain() {
    json_.append(buffer_.data(), end_ - buffer_.data());
    end_ = buffer_.data();
  }

  std::string& json_;
  std::array<char, 16384> buffer_;
  char* end_ = buffer_.data();
};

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

std::string JsonLine(const v1::Update& update) {
  std::string line;
  AppendJsonLine(update, line);
  return line;
}

void AppendJsonLine(const v1::Update& update, std::string& json) {
  JsonWriter writer(json);
  writer.Write(update);
  writer.Raw("\n");
}

void AppendJsonString(const std::string& text, std::string& json) { JsonWriter(json).Write(text); }

void AppendJsonNumber(double number, std::string& json) { JsonWriter(json).Write(number); }

}  // namespace bracket::server
