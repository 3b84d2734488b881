#include <gmock/gmock.h>

#include <cmath>

#include "tests/server/raw_call.h"
#include "tests/server/status_matcher.h"
#include "tests/server/test_server.h"

namespace bracket::test {
namespace {

using testing::HasSubstr;

constexpr const char* kCoinUai = "MARKOV\n1\n2\n1\n1 0\n2\n1 3\n";

TEST(Models, LoadDescribeAndUnload) {
  TestServer server;
  server.Load("torus", SpinGlass(3));
  const v1::ModelDescription description = server.client->DescribeModel("torus", {}).value();
  EXPECT_EQ(description.model().variable_count(), 9);
  EXPECT_EQ(description.model().entry_count(), 9 * 2 + 18 * 4);
  EXPECT_EQ(description.largest_arity(), 2);
  EXPECT_EQ(description.induced_width(), 5);
  EXPECT_EQ(server.client->UnloadModel("torus", {}), absl::OkStatus());
  EXPECT_THAT(server.client->UnloadModel("torus", {}), Fails(absl::StatusCode::kNotFound, "torus"));
  EXPECT_TRUE(server.client->ListModels({}).value().empty());
}

TEST(Models, ListSpansPages) {
  TestServer server;
  v1::LoadModelRequest header;
  for (int i = 2001; i > 1000; --i) {
    header.set_name(std::to_string(i));
    ASSERT_EQ(server.service.LoadModel(header, kCoinUai).status(), absl::OkStatus());
  }
  EXPECT_EQ(server.service.ListModels({}).value().next_page_token(), "2000");
  const std::vector<v1::Model> models = server.client->ListModels({}).value();
  ASSERT_EQ(models.size(), 1001);
  EXPECT_EQ(models.front().name(), "1001");
  EXPECT_EQ(models.back().name(), "2001");
}

TEST(Models, FailedLoadChangesNothing) {
  TestServer server;
  ASSERT_EQ(server.Upload("coin", kCoinUai).status(), absl::OkStatus());
  for (const char* bad :
       {"", "MARKOV\n1\n2\n1\n1 0\n2\n1", "MARKOV\n1\n2\n1\n1 0\n2\n1 -3",
        "MARKOV\n1\n2\n1\n1 0\n2\n1 nan", "MARKOV\n1\n2\n1\n1 1\n2\n1 3",
        "MARKOV\n1\n2\n1\n2 0 0\n4\n1 1 1 1", "MARKOV\n2\n2000000000 2\n1\n2 0 1\n4000000000\n1",
        "MARKOV\n99999999999999999999", "\xff\xfe\x01"}) {
    EXPECT_THAT(server.Upload("coin", bad, true).status(), Invalid("upload.uai")) << bad;
    EXPECT_THAT(server.Upload("new", bad).status(), Invalid("upload.uai")) << bad;
  }
  EXPECT_THAT(server.Upload("coin", "MARKOV 1 5 0").status(),
              Fails(absl::StatusCode::kAlreadyExists, "coin"));
  EXPECT_EQ(server.client->ListModels({}).value().size(), 1);
  const auto z = [&] {
    return std::exp(server.client->Solve(MakeQuery("coin", v1::TASK_PR)).value().log_estimate());
  };
  EXPECT_NEAR(z(), 4, 1e-6);
  ASSERT_EQ(server.Upload("coin", "MARKOV 1 5 0", true).status(), absl::OkStatus());
  EXPECT_NEAR(z(), 5, 1e-6);
}

TEST(Models, UnsafeNamesAreRefused) {
  TestServer server;
  for (const std::string& name :
       std::vector<std::string>{"", "..", "a/b", "a\nb", std::string(100000, 'a')}) {
    EXPECT_THAT(server.Upload(name, kCoinUai).status(), Invalid("name"));
  }
  EXPECT_EQ(server.Upload("réseau 1.5", kCoinUai).status(), absl::OkStatus());
}

TEST(Models, UploadLargerThanMemoryIsRefused) {
  TestServer server({.memory_bytes = 1 << 20});
  EXPECT_THAT(server.Upload("large", std::string(8 << 20, ' ')).status(),
              Fails(absl::StatusCode::kResourceExhausted, "1048576"));
}

TEST(Models, UploadCutShortIsRefusedThoughItWouldParse) {
  TestServer server;
  const auto stub = v1::InferenceService::NewStub(ChannelTo(server.Address()));
  grpc::ClientContext context;
  v1::LoadModelResponse response;
  const auto writer = stub->LoadModel(&context, &response);
  v1::LoadModelRequest chunk;
  chunk.set_name("coin");
  chunk.set_data(kCoinUai);
  writer->WriteLast(chunk, {});
  EXPECT_THAT(writer->Finish().error_message(), HasSubstr("finish"));
  EXPECT_TRUE(server.client->ListModels({}).value().empty());
}

TEST(StandardServices, HealthIsServing) {
  EXPECT_EQ(RawCall(ChannelTo(TestServer().Address()), "/grpc.health.v1.Health/Check",
                    "\x0a\x1b"
                    "bracket.v1.InferenceService")
                .value(),
            "\x08\x01");
}

TEST(StandardServices, ReflectionDescribesTheApi) {
  const std::string file_containing_symbol = std::string("\x22\x10") + "bracket.v1.Query";
  EXPECT_THAT(RawCall(ChannelTo(TestServer().Address()),
                      "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
                      file_containing_symbol)
                  .value(),
              HasSubstr("StreamSolve"));
}

}  // namespace
}  // namespace bracket::test
