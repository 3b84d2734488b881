#pragma once

#include <string>

#include "bracket/v1/bracket.pb.h"

namespace bracket::cli {

// A running update in one line, without a line break.
std::string ProgressText(const v1::Update& update);

// A last update, for people.
std::string AnswerText(const v1::Update& update);

// A last update in the UAI competition's result format. Only the task's line if there is no result.
std::string UaiResultText(const v1::Update& update);

}  // namespace bracket::cli
