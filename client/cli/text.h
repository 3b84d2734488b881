#pragma once

#include <google/protobuf/descriptor.h>

#include <cstdint>
#include <string>
#include <vector>

// The pieces of text that the CLI's output is made of.
namespace bracket::cli {

// How the command line spells an enum's value: ALGORITHM_MBE_MM is mbe-mm.
std::string Spelling(const google::protobuf::EnumValueDescriptor& value);

// `text`, escaped if it is not UTF-8 and so could not go in a message's string.
std::string ValidUtf8(const std::string& text);

std::string CountText(int64_t count);  // 1,234,567
std::string BytesText(int64_t bytes);  // 1.2 MiB

// Lines with the rows' cells in aligned columns.
using Rows = std::vector<std::vector<std::string>>;
std::string TableText(const Rows& rows);

}  // namespace bracket::cli
