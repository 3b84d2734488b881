#include "lib/io/variable_list.h"

#include <gmock/gmock.h>

#include "lib/io/file.h"
#include "tests/lib/support/shared_files.h"
#include "tests/lib/support/status.h"

namespace bracket {
namespace {

using test::IsRefusedWith;
using testing::ElementsAre;

TEST(ReadOrder, ReadsAPermutation) {
  EXPECT_THAT(ReadOrder("# by min-fill\n3 2 0 1\n", "o", 3).value(), ElementsAre(2, 0, 1));
  EXPECT_THAT(ReadOrder("2 1 0", "o", 3), IsRefusedWith("o:1: variable count: found 2, but"));
  EXPECT_THAT(ReadOrder("3\n1 0 1", "o", 3),
              IsRefusedWith("o:2: variable 3 of the 3 listed: 1 is"));
  EXPECT_THAT(ReadOrder("3 1 0 3", "o", 3), IsRefusedWith("from 0 to 2, found \"3\""));
  EXPECT_THAT(ReadOrder("3 1 0", "o", 3), IsRefusedWith("the file ends here"));
}

TEST(ReadOrder, ReadsAPublicFile) {
  const auto path = test::SharedPath("bench/orders/pedigree18.order");
  if (!path) GTEST_SKIP() << "../shared is absent";
  EXPECT_EQ(ReadOrder(FileBytes::Read(*path).value().view(), *path, 1184).value().size(), 1184);
}

TEST(ReadQueryVariables, KeepsTheirOrder) {
  EXPECT_THAT(ReadQueryVariables("2 4 1\r\n", "q", 5).value(), ElementsAre(4, 1));
  EXPECT_THAT(ReadQueryVariables("1 99", "q", std::nullopt).value(), ElementsAre(99));
  EXPECT_THAT(ReadQueryVariables("0", "q", 5).value(), ElementsAre());
  EXPECT_THAT(ReadQueryVariables("1 4 1", "q", 5), IsRefusedWith("q:1: after the last variable"));
}

}  // namespace
}  // namespace bracket
