#include <csignal>
#include <cstdio>
#include <filesystem>
#include <map>

#include "lib/runtime/random.h"
#include "server/digest.h"
#include "tests/client/process.h"
#include "tests/server/server_process.h"
#include "tests/soak/trials.h"

namespace bracket::test {
namespace {

// One client's changes to one name. An empty digest stands for no model.
struct Changes {
  std::string name;
  std::string acknowledged;
  std::string under_way;
  int count = 0;
};

// Until the server dies. Every start of these files that holds the 1 is a valid model too, so only
// the digest can tell a partial one.
void KeepChanging(Stub& stub, Changes& changes, Random random) {
  for (bool alive = true; alive; changes.count += alive) {
    if (!changes.acknowledged.empty() && random.Below(5) == 0) {
      changes.under_way = "";
      grpc::ClientContext context;
      v1::UnloadModelRequest request;
      v1::UnloadModelResponse response;
      request.set_name(changes.name);
      alive = stub.UnloadModel(&context, request, &response).ok();
    } else {
      const std::string file = "MARKOV 1 2 1 1 0 2 3 1" + std::to_string(random.Next()) +
                               std::string(random.Below(1 << 20), ' ');
      changes.under_way = server::Digest(file);
      alive = UploadFile(stub, changes.name, file).ok();
    }
    if (alive) changes.acknowledged = changes.under_way;
  }
}

std::map<std::string, std::string> ServedDigests(Stub& stub) {
  grpc::ClientContext context;
  v1::ListModelsResponse list;
  std::map<std::string, std::string> digests;
  if (!stub.ListModels(&context, {}, &list).ok()) return {{"the server did not list", ""}};
  for (const v1::Model& model : list.models()) digests[model.name()] = model.digest();
  return digests;
}

}  // namespace

bool RunKills(const TrialOptions& options) {
  const Scratch folder;
  const std::string theirs = "MARKOV 1 2 0";
  const std::string their_path = folder.Write("operators.uai", theirs);
  std::vector<Changes> clients = {{"a"}, {"b"}, {"operators", server::Digest(theirs)}};
  for (Changes& changes : clients) changes.under_way = changes.acknowledged;
  Random random(1);
  int faults = 0;
  int mid_write = 0;
  for (int round = 0;; ++round) {
    ServerProcess server({{"--memory", options.memory, "--models", folder.folder()}});
    const auto stub = server.Connect();
    std::map<std::string, std::string> served = ServedDigests(*stub);
    for (Changes& changes : clients) {
      const std::string& digest = served[changes.name];
      faults += digest != changes.acknowledged && digest != changes.under_way;
      changes.acknowledged = digest;
    }
    faults += served.size() != clients.size();
    for (const std::string& line : server.log()) {
      faults += line.find("not serving") != std::string::npos &&
                line.find("to undo") == std::string::npos;
    }
    if (round == options.rounds) break;

    std::vector<std::jthread> threads;
    threads.reserve(clients.size());
    for (Changes& changes : clients) {
      threads.emplace_back(KeepChanging, std::ref(*stub), std::ref(changes), Random(random.Next()));
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random.Below(100'000)));
    faults += server.End(SIGKILL) != -SIGKILL;
    mid_write += std::filesystem::exists(folder.folder() + "/.bracket/.partial");
  }
  faults += server::DigestOfFile(their_path).value_or("") != server::Digest(theirs);
  std::printf("%d kills, %d of them in the middle of a write; %d changes acknowledged; %d faults\n",
              options.rounds, mid_write, clients[0].count + clients[1].count + clients[2].count,
              faults);
  return faults == 0;
}

}  // namespace bracket::test
