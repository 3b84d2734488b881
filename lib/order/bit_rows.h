#pragma once

#include <bit>
#include <cstdint>

namespace bracket::ordering {

// Sets of vertices as rows of 64-bit words.

constexpr int WordsFor(int bits) { return (bits + 63) / 64; }
inline bool HasBit(const uint64_t* row, unsigned bit) { return (row[bit / 64] >> (bit % 64)) & 1; }
inline void SetBit(uint64_t* row, unsigned bit) { row[bit / 64] |= uint64_t{1} << (bit % 64); }
inline void ClearBit(uint64_t* row, unsigned bit) { row[bit / 64] &= ~(uint64_t{1} << (bit % 64)); }

// Visits the members of the set whose words are word_at(0) to word_at(words - 1).
template <typename WordAt, typename Visit>
void ForEachBit(int words, WordAt word_at, Visit visit) {
  for (int i = 0; i < words; ++i) {
    for (uint64_t word = word_at(i); word != 0; word &= word - 1) {
      visit(64 * i + std::countr_zero(word));
    }
  }
}

}  // namespace bracket::ordering
