#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>

#include "lib/model/factor_graph.h"
#include "server/json.h"
#include "server/machine.h"
#include "server/pacer.h"

namespace bracket::server {
namespace {

struct Sent {
  int updates = 0;
  int details = 0;
};

Sent InTenSeconds(int64_t detail_size, bool changing) {
  Pacer pacer(detail_size);
  Sent sent;
  for (; pacer.NextUpdate(changing) < 10; ++sent.updates) {
    sent.details += pacer.RecordUpdate(pacer.NextUpdate(changing), changing);
  }
  return sent;
}

TEST(Pacer, SendsTheFirstChangeAtOnceAndBoundsTheRate) {
  EXPECT_EQ(Pacer(10).NextUpdate(true), 0);
  EXPECT_NEAR(InTenSeconds(10, true).updates, 200, 15);
  EXPECT_EQ(InTenSeconds(10, false).updates, 20);
}

TEST(Pacer, SendsLargerDetailsLessOften) {
  EXPECT_NEAR(InTenSeconds(10, true).details, 200, 15);
  EXPECT_EQ(InTenSeconds(30000, true).details, 3);
  EXPECT_EQ(InTenSeconds(1000000, true).details, 0);
  EXPECT_EQ(InTenSeconds(10, false).details, 0);
}

TEST(JsonLine, ProtobufReadsAnUpdateBackExactly) {
  v1::Update update;
  update.set_model(R"("marginals":[] "assignment":[])");
  update.set_log_lower(kLogZero);
  update.add_assignment(0);
  update.add_assignment(12);
  for (const char* name : {"7", "a \"b\" \\ \n \x01 é"}) {
    v1::Marginal& marginal = *update.add_marginals();
    marginal.set_variable(name);
    for (const double p : {0.0, 1.0, 1.0 / 3, 1e-300}) {
      marginal.add_estimate(p);
      marginal.add_lower(p / 2);
      marginal.add_upper(p * 2);
    }
  }
  const std::string line = JsonLine(update);
  EXPECT_EQ(line.find('\n'), line.size() - 1);
  v1::Update read;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(line, &read).ok()) << line;
  EXPECT_EQ(read.SerializeAsString(), update.SerializeAsString());
}

TEST(ParseBytes, ReadsSizesAsPeopleTypeThem) {
  EXPECT_EQ(ParseBytes("4096"), 4096);
  EXPECT_EQ(ParseBytes("512m"), 512 << 20);
  EXPECT_EQ(ParseBytes("1.5G"), 1536 << 20);
  EXPECT_EQ(ParseBytes("8 GiB"), int64_t{8} << 30);
  EXPECT_EQ(ParseBytes("2KB"), 2048);
  for (const char* bad : {"", "G", "0", "-1G", "nan", "1e30", "8X", "1,5G"}) {
    EXPECT_EQ(ParseBytes(bad), std::nullopt) << bad;
  }
}

}  // namespace
}  // namespace bracket::server
