#include "lib/io/compression.h"

#include <gmock/gmock.h>

#include "tests/lib/support/status.h"

namespace bracket {
namespace {

absl::StatusOr<std::string> Unpacked(const std::string& bytes, int64_t max_bytes = 1 << 30) {
  std::string storage;
  const absl::StatusOr<std::string_view> text = Decompress(bytes, "f", max_bytes, storage);
  if (!text.ok()) return text.status();
  return std::string(*text);
}

TEST(Decompress, LeavesPlainBytesWhereTheyAre) {
  const std::string_view plain = "1 6 0";
  std::string storage;
  EXPECT_EQ(Decompress(plain, "f.gz", 0, storage).value().data(), plain.data());
  EXPECT_EQ(Unpacked("").value(), "");
}

TEST(Decompress, RestoresTheBytesWithinALimit) {
  for (const Compression kind : {Compression::kGzip, Compression::kXz}) {
    const std::string text(200'000, 'a');
    const std::string packed = Compress(text, kind).value();
    EXPECT_LT(packed.size(), 1000);
    EXPECT_TRUE(Unpacked(packed, 200'000).value() == text);
    EXPECT_TRUE(absl::IsResourceExhausted(Unpacked(packed, 199'999).status()));
    EXPECT_EQ(Unpacked(Compress("", kind).value()).value(), "");
    EXPECT_THAT(Unpacked(Compress(packed, kind).value()), test::IsRefusedWith("more than once"));
  }
}

TEST(Decompress, JoinsMembersIntoALargeFile) {
  const std::string member = Compress(std::string(1 << 20, 'a'), Compression::kGzip).value();
  std::string packed;
  for (int i = 0; i < 33; ++i) packed += member;
  const std::string text = Unpacked(packed + Compress("z", Compression::kGzip).value()).value();
  EXPECT_EQ(text.find('z'), 33 << 20);
}

TEST(Decompress, NeverReturnsDamagedContents) {
  const std::string text = "MARKOV 2 2 3 2 1 0 2 0 1 2 0.4 0.6 6 0.1 0.2 0.7 0.5 0.5 0";
  for (const Compression kind : {Compression::kGzip, Compression::kXz}) {
    const std::string packed = Compress(text, kind).value();
    // Damage to the header makes it some other kind of file.
    for (size_t at = 12; at < packed.size(); ++at) {
      EXPECT_THAT(Unpacked(packed.substr(0, at)), test::IsRefusedWith("damaged")) << at;
      std::string flipped = packed;
      flipped[at] ^= 4;
      EXPECT_EQ(Unpacked(flipped).value_or(text), text) << at;
    }
  }
}

}  // namespace
}  // namespace bracket
