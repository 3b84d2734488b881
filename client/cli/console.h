#pragma once

#include <string>

namespace bracket::cli {

// Writes to standard output at once. A failure shows in ferror(stdout).
void Print(const std::string& text);

// One line on standard error, after the program's name.
void Complain(const std::string& message);

// A line on standard error that is rewritten in place, and erased at destruction. It shows only on
// a terminal.
class LiveLine {
 public:
  ~LiveLine();

  void Show(const std::string& text);

 private:
  bool shown_ = false;
};

}  // namespace bracket::cli
