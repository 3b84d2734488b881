#pragma once

#include <string>

#include "bracket/v1/bracket.pb.h"

namespace bracket::server {

// One line of protobuf JSON, with the proto's own field names and its zeros.
std::string JsonLine(const google::protobuf::Message& message);

// The same for an update, many times faster.
std::string JsonLine(const v1::Update& update);
void AppendJsonLine(const v1::Update& update, std::string& json);

void AppendJsonString(const std::string& text, std::string& json);
// A finite number has the fewest digits that read back as the same.
void AppendJsonNumber(double number, std::string& json);

}  // namespace bracket::server
