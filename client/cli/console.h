#pragma once

#include <string>

#include "absl/status/status.h"

namespace bracket::cli {

// All of these but PrintRaw make their text printable.

// Writes to standard output at once. A failure shows in OutputStatus.
void Print(const std::string& text);
absl::Status PrintRaw(const std::string& bytes);
absl::Status OutputStatus();

bool PrintsToTerminal();

// One line on standard error, after the program's name.
void Complain(const std::string& message);

template <typename Message>
void PrintWarnings(const Message& message) {
  for (const std::string& warning : message.warnings()) Complain("warning: " + warning);
}

// A line on standard error that is rewritten in place, and erased at destruction. It shows only on
// a terminal.
class LiveLine {
 public:
  ~LiveLine() { Erase(); }

  void Show(const std::string& text);
  void Erase();

 private:
  bool shown_ = false;
};

}  // namespace bracket::cli
