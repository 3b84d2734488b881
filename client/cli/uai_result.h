#pragma once

#include <string>

#include "bracket/v1/bracket.pb.h"

namespace bracket::cli {

// A last update in the UAI competition's result format. Only the task's line if there is no result.
std::string UaiResultText(const v1::Update& update);

}  // namespace bracket::cli
