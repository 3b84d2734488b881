#include "lib/io/table_reader.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "fast_float/fast_float.h"
#include "lib/io/log_decimal.h"
#include "lib/model/factor_graph.h"

namespace bracket {
namespace {

static_assert(std::endian::native == std::endian::little);

uint64_t Load(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// The lowest set bit is the top bit of the first byte that is a blank or a control character.
uint64_t MarkBlank(uint64_t word) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  return (word - kEachByte * (' ' + 1)) & ~word & (kEachByte * 0x80);
}

// Covers the bytes before the marked one, or all if there is none.
uint64_t BytesBefore(uint64_t mark) { return ((mark & -mark) >> 7) - 1; }

}  // namespace

TableReader::TableReader(Tokens& tokens, TableEntries entries)
    : tokens_(tokens),
      entries_(entries),
      slot_bits_(std::clamp<int>(std::bit_width(tokens.rest().size() / 128), 4, 12)),
      // No token is all ones, which is sixteen bytes long.
      recent_(size_t{1} << slot_bits_, {~uint64_t{0}, ~uint64_t{0}}) {}

size_t TableReader::Read(std::span<double> log_values) {
  if (entries_ == TableEntries::kLogs) return ReadLogs(log_values);
  constexpr size_t kRun = 256;
  size_t filled = 0;
  while (filled < log_values.size()) {
    const auto run = log_values.subspan(filled, std::min(kRun, log_values.size() - filled));
    size_t count = direct_left_ > 0 ? ReadDirectly(run) : ReadRemembering(run);
    if (count < run.size()) {
      run[count] = LogOfDecimal(tokens_.Next());
      if (std::isnan(run[count])) return filled + count;
      ++count;
    }
    filled += count;
    direct_left_ -= std::min(direct_left_, count);
    if (excess_misses_ > int64_t{kRun}) {
      excess_misses_ = 0;
      direct_left_ = 16 * kRun;
    }
  }
  return filled;
}

[[gnu::flatten]] size_t TableReader::ReadDirectly(std::span<double> log_values) {
  const char* consumed = tokens_.rest().data();
  const char* const end = consumed + tokens_.rest().size();
  size_t filled = 0;
  for (; filled < log_values.size(); ++filled) {
    const char* start = consumed;
    while (start != end && Tokens::IsBlank(*start)) ++start;
    double value = 0;
    const char* const stop = fast_float::from_chars(start, end, value).ptr;
    if (stop == end || !Tokens::IsBlank(*stop)) break;
    if (!(HasPlainLog(value) || (stop == start + 1 && *start == '0'))) break;
    log_values[filled] = value;
    consumed = stop;
  }
  tokens_.SkipTo(consumed);
  // Parsing mispredicts branches, which would stall logarithms in the same loop.
  for (double& value : log_values.first(filled)) value = value == 0 ? kLogZero : std::log(value);
  return filled;
}

size_t TableReader::ReadRemembering(std::span<double> log_values) {
  constexpr ptrdiff_t kWindow = 16;
  const char* next = tokens_.rest().data();
  const char* const end = next + tokens_.rest().size();
  const char* consumed = next;
  Spelling* const recent = recent_.data();
  const int shift = 64 - slot_bits_;
  size_t filled = 0;
  int64_t misses = 0;
  while (filled < log_values.size() && end - next >= kWindow) {
    if (Tokens::IsBlank(*next)) {
      ++next;
      continue;
    }
    uint64_t head = Load(next);
    uint64_t tail = Load(next + 8);
    const uint64_t head_mark = MarkBlank(head);
    const uint64_t tail_mark = MarkBlank(tail);
    if ((head_mark | tail_mark) == 0) {
      ++misses;
      break;
    }
    // Masks instead of branches: lengths vary at random in many files.
    const uint64_t reaches_tail = head_mark == 0 ? ~uint64_t{0} : 0;
    head &= BytesBefore(head_mark);
    tail &= BytesBefore(tail_mark) & reaches_tail;
    const size_t length =
        std::countr_zero(head_mark | (tail_mark & reaches_tail)) / 8 + (8 & reaches_tail);
    if (!Tokens::IsBlank(next[length])) break;

    Spelling& slot = recent[((head + std::rotl(tail, 29)) * 0x9e3779b97f4a7c15) >> shift];
    if (((slot.head ^ head) | (slot.tail ^ tail)) != 0) {
      const double log_value = LogOfDecimal({next, length});
      if (std::isnan(log_value)) break;
      slot = {head, tail, log_value};
      ++misses;
    }
    const double log_value = log_values[filled++] = slot.log_value;
    // Within a run of one spelling, the next token's place is known without a search.
    const size_t stride = length + 1;
    const uint64_t head_mask = head_mark ^ (head_mark - 1);
    const uint64_t tail_mask = (tail_mark ^ (tail_mark - 1)) & reaches_tail;
    const uint64_t first = Load(next);
    const uint64_t second = Load(next + 8);
    for (next += stride; filled < log_values.size() && end - next >= kWindow; next += stride) {
      if ((((Load(next) ^ first) & head_mask) | ((Load(next + 8) ^ second) & tail_mask)) != 0)
        break;
      log_values[filled++] = log_value;
    }
    consumed = next - 1;
  }
  tokens_.SkipTo(consumed);
  excess_misses_ = std::max<int64_t>(0, excess_misses_ + 2 * misses - static_cast<int64_t>(filled));
  return filled;
}

size_t TableReader::ReadLogs(std::span<double> log_values) {
  for (size_t filled = 0; filled < log_values.size(); ++filled) {
    log_values[filled] = ParseLog(tokens_.Next());
    if (std::isnan(log_values[filled])) return filled;
  }
  return log_values.size();
}

absl::Status TableReader::BadEntry(const std::string& what) const {
  if (entries_ == TableEntries::kLogs) {
    return tokens_.Unexpected(what, absl::StrCat("a logarithm below ", kLogOutOfRange));
  }
  const std::string_view text = tokens_.last();
  if (text.starts_with('-') && !std::isnan(LogOfDecimal(text.substr(1)))) {
    return tokens_.Error(
        what,
        absl::StrCat(tokens_.QuotedLast(), " is negative; entries are weights, not logs or costs"));
  }
  const size_t mark = text.find_first_of("eE");
  const bool large_exponent = mark != std::string_view::npos && text.size() - mark > 10;
  return tokens_.Unexpected(
      what, large_exponent ? absl::StrCat("a decimal exponent within +-", kMaxDecimalExponent)
                           : "a finite, non-negative number");
}

}  // namespace bracket
