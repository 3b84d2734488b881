#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bracket/v1/bracket.pb.h"
#include "lib/model/model.h"

// The results of a batch as text and as CSV.
namespace bracket::cli {

// A few lines for people.
void AppendResultText(const v1::Update& update, std::string& text);

// One row for each case, with the same columns whatever its outcome.
class ResultTable {
 public:
  struct Shape {
    v1::Task task = v1::TASK_MPE;
    std::optional<std::string> id;  // the column's name
    bool costs = false;
    std::vector<int> variables;  // ascending: all for TASK_MPE, and the wanted ones for TASK_MAR
  };

  ResultTable(const Model& names, Shape shape);

  const std::string& header() const { return header_; }
  void AppendRow(const v1::Update& update, std::string& csv) const;

 private:
  void AddColumn(const std::string& name);

  const Shape shape_;
  std::string header_;
  size_t answer_columns_ = 0;  // of states or probabilities
};

}  // namespace bracket::cli
