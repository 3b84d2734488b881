#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

namespace bracket::test {

// A temporary folder, removed at destruction.
class Scratch {
 public:
  Scratch();
  ~Scratch();

  const std::string& folder() const { return folder_; }
  // Returns the file's path.
  std::string Write(const std::string& name, const std::string& text) const;

 private:
  std::string folder_;
};

// One of the project's programs, running. Destruction kills it if it has not finished.
class Process {
 public:
  struct Result {
    int status = 0;  // minus the signal, if one ended it
    std::string out;
    std::string err;
  };

  struct Setting {
    std::vector<std::string> environment;  // NAME=VALUE; no BRACKET_ variable is inherited
    std::string input;                     // the path of standard input, if it is wanted
    bool terminal = false;                 // for standard output and error, which then are one
  };

  // `command` starts with bracket or bracketd.
  explicit Process(std::vector<std::string> command) : Process(std::move(command), Setting{}) {}
  Process(std::vector<std::string> command, Setting setting);
  ~Process();

  // The next line of standard output or error. Empty at the end.
  std::string ReadOut() { return ReadLine(out_); }
  std::string ReadErr() { return ReadLine(err_); }
  void Signal(int signal) const;
  // Waits for the end, and returns the output that was not yet read.
  Result Finish();

 private:
  static std::string ReadLine(FILE* stream);

  pid_t pid_ = 0;
  FILE* out_ = nullptr;
  FILE* err_ = nullptr;
};

}  // namespace bracket::test
