#include "tests/client/process.h"

#include <fcntl.h>
#include <pty.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <utility>

namespace bracket::test {
namespace {

void Require(bool done, const char* call) {
  if (done) return;
  std::perror(call);
  std::abort();
}

std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

}  // namespace

Scratch::Scratch() : folder_(std::filesystem::temp_directory_path() / "bracket-XXXXXX") {
  Require(mkdtemp(folder_.data()) != nullptr, "mkdtemp");
}

Scratch::~Scratch() { std::filesystem::remove_all(folder_); }

std::string Scratch::Write(const std::string& name, const std::string& text) const {
  std::string path = folder_ + "/" + name;
  std::ofstream(path) << text;
  return path;
}

Process::Process(std::vector<std::string> command, Setting setting) {
  command[0] = BRACKET_PROGRAM_DIR "/" + command[0];
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("BRACKET_")) setting.environment.emplace_back(*entry);
  }
  std::array<int, 2> out = {};
  std::array<int, 2> err = {};
  Require(setting.terminal ? openpty(&out[0], &out[1], nullptr, nullptr, nullptr) == 0
                           : pipe2(out.data(), O_CLOEXEC) == 0,
          "standard output");
  Require(pipe2(err.data(), O_CLOEXEC) == 0, "pipe2");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, setting.terminal ? out[1] : err[1], STDERR_FILENO);
  if (!setting.input.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, setting.input.c_str(), O_RDONLY, 0);
  }
  const char* program = command[0].c_str();
  Require(posix_spawn(&pid_, program, &actions, nullptr, Pointers(command).data(),
                      Pointers(setting.environment).data()) == 0,
          program);
  posix_spawn_file_actions_destroy(&actions);
  close(out[1]);
  close(err[1]);
  out_ = fdopen(out[0], "r");
  err_ = fdopen(err[0], "r");
}

Process::~Process() {
  if (pid_ != 0) {
    Signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  std::fclose(out_);
  std::fclose(err_);
}

void Process::Signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

Process::Result Process::Finish() {
  Result result;
  // Standard error is short enough to wait in its pipe.
  for (std::string line; !(line = ReadOut()).empty();) result.out += line;
  for (std::string line; !(line = ReadErr()).empty();) result.err += line;
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  return result;
}

std::string Process::ReadLine(FILE* stream) {
  std::string line;
  for (int byte = 0; byte != '\n' && (byte = std::getc(stream)) != EOF;) {
    line += static_cast<char>(byte);
  }
  return line;
}

}  // namespace bracket::test
