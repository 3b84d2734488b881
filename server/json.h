#pragma once

#include <string>

#include "bracket/v1/bracket.pb.h"

namespace bracket::server {

// One line of protobuf JSON, with the proto's own field names and its zeros.
std::string JsonLine(const google::protobuf::Message& message);

// The same, several times faster for a large assignment or many marginals.
std::string JsonLine(v1::Update update);

}  // namespace bracket::server
