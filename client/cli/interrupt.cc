#include "client/cli/interrupt.h"

#include <semaphore.h>

#include <chrono>
#include <csignal>
#include <thread>

namespace bracket::cli {
namespace {

sem_t interrupted;

void SetHandler(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

}  // namespace

std::stop_token StopOnInterrupt() {
  std::stop_source source;
  sem_init(&interrupted, 0, 0);
  SetHandler([](int) { sem_post(&interrupted); });
  // A stop makes a call to the service, which a signal handler may not.
  std::thread([source]() mutable {
    while (sem_wait(&interrupted) != 0) continue;
    std::thread([source]() mutable { source.request_stop(); }).detach();
    // Programs such as timeout send their one signal twice: to the process and to its group.
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    SetHandler(SIG_DFL);
  }).detach();
  return source.get_token();
}

}  // namespace bracket::cli
