#pragma once

#include <cstddef>
#include <cstdint>

namespace bracket::fuzz {

// Reads the bytes as a file of that name, and a UAI file also as LG. Aborts unless they get a
// well-formed refusal, or give a sound model that survives being written and read again.
void FuzzModel(const uint8_t* data, size_t size, const char* file_name);

}  // namespace bracket::fuzz
