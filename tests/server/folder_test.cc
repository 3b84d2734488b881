// What a models folder keeps. Each Replica is one life of a server.

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/io/compression.h"
#include "server/digest.h"
#include "server/service.h"
#include "tests/client/process.h"
#include "tests/server/server_process.h"
#include "tests/server/status_matcher.h"

namespace bracket::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

// A model that is told apart by its count of variables.
std::string OfSize(int variables) {
  return absl::StrCat("MARKOV ", variables, " ", absl::StrJoin(std::vector(variables, 2), " "),
                      " 0");
}

struct Replica {
  explicit Replica(const Scratch& scratch)
      : service({.memory_bytes = 64 << 20, .models_folder = scratch.folder()}),
        reports(absl::StrJoin(service.LoadModelsFolder().value(), "\n")) {}

  absl::Status Load(const std::string& name, const std::string& bytes, bool replace = false,
                    const std::string& file_name = "a.uai") {
    v1::LoadModelRequest header;
    header.set_name(name);
    header.set_file_name(file_name);
    header.set_replace(replace);
    const auto loaded = service.LoadModel(header, bytes);
    EXPECT_TRUE(!loaded.ok() || loaded->storage() == v1::STORAGE_DURABLE);
    return loaded.status();
  }

  std::map<std::string, int> Sizes() const {
    std::map<std::string, int> sizes;
    const v1::ListModelsResponse list = service.ListModels({}).value();
    for (const v1::Model& model : list.models()) sizes[model.name()] = model.variable_count();
    return sizes;
  }

  server::Service service;
  std::string reports;
};

class Folder : public testing::Test {
 protected:
  // By their paths within the folder, but for the lock.
  std::map<std::string, std::string> Files() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(scratch.folder())) {
      if (!entry.is_regular_file() || entry.path().filename() == ".lock") continue;
      std::ifstream file(entry.path());
      files[fs::relative(entry.path(), scratch.folder())].assign(std::istreambuf_iterator(file),
                                                                 {});
    }
    return files;
  }

  Scratch scratch;
};

TEST_F(Folder, KeepsAnUploadInItsOwnFormatAndNothingOlder) {
  const std::string packed = Compress(OfSize(2), Compression::kGzip).value();
  const std::string name = "é " + std::string(252, 'n');
  ASSERT_EQ(Replica(scratch).Load(name, OfSize(1)), absl::OkStatus());
  ASSERT_EQ(Replica(scratch).Load(name, packed, true, "../../My.UAI.GZ"), absl::OkStatus());
  EXPECT_THAT(Replica(scratch).Sizes(), ElementsAre(Pair(name, 2)));
  EXPECT_EQ(Files().size(), 2);
  EXPECT_EQ(Files()[".bracket/" + name + "/" + server::Digest(packed) + ".uai.gz"], packed);

  ASSERT_EQ(Replica(scratch).service.UnloadModel(name), absl::OkStatus());
  EXPECT_THAT(Replica(scratch).Sizes(), IsEmpty());
  EXPECT_THAT(Files(), IsEmpty());
}

TEST_F(Folder, OpensTheFirstReleasesLayout) {
  fs::create_directories(scratch.folder() + "/.bracket/sent");
  fs::create_directories(scratch.folder() + "/.bracket/gone");
  scratch.Write(".bracket/sent/c11c7684b7f3111f5b3815618a58c212.uai", "MARKOV 1 2 0");
  scratch.Write(".bracket/sent/record",
                "bracket-record 1\nupload c11c7684b7f3111f5b3815618a58c212.uai\n");
  scratch.Write("gone.uai", "MARKOV 1 2 0");
  scratch.Write(".bracket/gone/record",
                "bracket-record 1\nhides c11c7684b7f3111f5b3815618a58c212\n");
  EXPECT_THAT(Replica(scratch).Sizes(), ElementsAre(Pair("sent", 1)));
}

TEST_F(Folder, KeepsAModelThatCameAsAMessage) {
  v1::LoadModelRequest request;
  request.set_name("message");
  v1::ModelDefinition::Variable& variable = *request.mutable_definition()->add_variables();
  variable.set_name("rain");
  variable.add_states("yes");
  EXPECT_THAT(Replica(scratch).service.LoadModel(request, "x").status(), Invalid("not both"));
  ASSERT_EQ(Replica(scratch).service.LoadModel(request, "").status(), absl::OkStatus());
  scratch.Write("file.BINPB", request.definition().SerializeAsString());
  EXPECT_THAT(Replica(scratch).Sizes(), ElementsAre(Pair("file", 1), Pair("message", 1)));
}

TEST_F(Folder, OperatorsFileIsHiddenNotTouchedAndTheLastChangeWins) {
  scratch.Write("m.uai", OfSize(1));
  ASSERT_EQ(Replica(scratch).Load("m", OfSize(2), true), absl::OkStatus());
  EXPECT_THAT(Replica(scratch).Sizes(), ElementsAre(Pair("m", 2)));
  ASSERT_EQ(Replica(scratch).service.UnloadModel("m"), absl::OkStatus());
  EXPECT_THAT(Replica(scratch).Sizes(), IsEmpty());
  EXPECT_THAT(Replica(scratch).reports, HasSubstr("m.uai: it was unloaded"));
  EXPECT_EQ(Files()["m.uai"], OfSize(1));

  scratch.Write("m.uai", OfSize(3));
  EXPECT_THAT(Replica(scratch).Sizes(), ElementsAre(Pair("m", 3)));
  ASSERT_EQ(Replica(scratch).Load("m", OfSize(4), true), absl::OkStatus());
  scratch.Write("m.uai", OfSize(5));
  EXPECT_THAT(Replica(scratch).Sizes(), ElementsAre(Pair("m", 5)));
  EXPECT_THAT(Replica(scratch).reports, HasSubstr("came after this upload"));
  fs::remove(scratch.folder() + "/m.uai");
  EXPECT_THAT(Replica(scratch).Sizes(), ElementsAre(Pair("m", 4)));
}

TEST_F(Folder, BadFilesAreReportedAndKept) {
  for (const char* name : {"changed", "later", "whole"}) {
    ASSERT_EQ(Replica(scratch).Load(name, OfSize(1)), absl::OkStatus());
  }
  scratch.Write(".bracket/changed/" + server::Digest(OfSize(1)) + ".uai", OfSize(2));
  scratch.Write(".bracket/later/record", "bracket-record 2\n");
  scratch.Write("broken.uai", "MARKOV");
  ASSERT_EQ(mkfifo((scratch.folder() + "/pipe.uai").c_str(), 0600), 0);
  const auto files = Files();
  scratch.Write(".bracket/.partial", "half of an upload");
  scratch.Write(".bracket/whole/0123.uai", "never committed");

  Replica replica(scratch);
  EXPECT_THAT(replica.Sizes(), ElementsAre(Pair("whole", 1)));
  for (const char* text : {"has changed since", "a later release", "broken.uai:", "not a file"}) {
    EXPECT_THAT(replica.reports, HasSubstr(text));
  }
  EXPECT_EQ(replica.Load("later", OfSize(3)).code(), absl::StatusCode::kDataLoss);
  EXPECT_EQ(Files(), files);
  ASSERT_EQ(replica.Load("changed", OfSize(1)), absl::OkStatus());
  EXPECT_EQ(Replica(scratch).Sizes().count("changed"), 1);
}

TEST_F(Folder, ReadOnlyOneIsServedAndRefusesChanges) {
  scratch.Write("m.uai", OfSize(1));
  chmod(scratch.folder().c_str(), 0555);
  Replica replica(scratch);
  const auto refused = Fails(absl::StatusCode::kFailedPrecondition, "read-only");
  EXPECT_THAT(replica.Load("new", OfSize(2)), refused);
  EXPECT_THAT(replica.service.UnloadModel("m"), refused);
  EXPECT_THAT(replica.Sizes(), ElementsAre(Pair("m", 1)));
  chmod(scratch.folder().c_str(), 0755);
}

TEST_F(Folder, ReplicasMakeTheSameChangesAtOnce) {
  scratch.Write("m.uai", OfSize(1));
  Replica replicas[] = {Replica(scratch), Replica(scratch), Replica(scratch)};
  const auto on_all = [&](const std::function<absl::Status(Replica&)>& change) {
    std::vector<std::jthread> threads;
    for (Replica& replica : replicas) {
      threads.emplace_back([&] { EXPECT_EQ(change(replica), absl::OkStatus()); });
    }
  };
  for (int size = 2; size < 6; ++size) {
    on_all([](Replica& replica) { return replica.service.UnloadModel("m"); });
    EXPECT_THAT(Replica(scratch).Sizes(), IsEmpty());
    on_all([&](Replica& replica) { return replica.Load("m", OfSize(size)); });
    EXPECT_THAT(Replica(scratch).Sizes(), ElementsAre(Pair("m", size)));
  }

  // One that missed a load neither overwrites it unasked, nor lets it outlast an unload.
  ASSERT_EQ(replicas[0].Load("n", OfSize(1)), absl::OkStatus());
  EXPECT_THAT(replicas[1].Load("n", OfSize(2)), Fails(absl::StatusCode::kAlreadyExists, "\"n\""));
  EXPECT_EQ(replicas[1].service.UnloadModel("n"), absl::OkStatus());
  EXPECT_EQ(Replica(scratch).Sizes().count("n"), 0);
  EXPECT_THAT(replicas[1].service.UnloadModel("../m"), Fails(absl::StatusCode::kNotFound, "../m"));
}

TEST_F(Folder, FullDiskLeavesTheOldModelWhole) {
  ServerProcess server({{"--models", scratch.folder()}});
  ASSERT_EQ(UploadFile(*server.Connect(), "m", OfSize(1)).status(), absl::OkStatus());
  const auto files = Files();
  // The first limit fails the model's file, and the second its record.
  for (const auto& [most_bytes, size] : {std::pair<rlim_t, int>{1000, 1000}, {20, 2}}) {
    const rlimit limit = {most_bytes, most_bytes};
    ASSERT_EQ(prlimit(server.pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
    EXPECT_THAT(UploadFile(*server.Connect(), "m", OfSize(size)).status(),
                Fails(absl::StatusCode::kResourceExhausted, "File too large"));
    EXPECT_EQ(Files(), files);
  }
  EXPECT_EQ(server.End(SIGKILL), -SIGKILL);
  EXPECT_THAT(Replica(scratch).Sizes(), ElementsAre(Pair("m", 1)));
}

}  // namespace
}  // namespace bracket::test
