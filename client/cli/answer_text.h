#pragma once

#include <string>

#include "bracket/v1/bracket.pb.h"

namespace bracket::cli {

// A running update in one line, without a line break.
std::string ProgressText(const v1::Update& update);

// How a query ended and with what value, in one line, without a line break.
std::string SummaryText(const v1::Update& update);

// VARIABLE=STATE for each entry of the assignment, in lines that start with `indent`.
std::string ChoicesText(const v1::Update& update, const std::string& indent);

std::string StateName(const v1::Marginal& marginal, int state);

// A last update, for people. On a terminal, marginals have bars and each name has its own line.
std::string AnswerText(const v1::Update& update, bool terminal);

}  // namespace bracket::cli
