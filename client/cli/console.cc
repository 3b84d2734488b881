#include "client/cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "client/cli/text.h"

namespace bracket::cli {

void Print(const std::string& text) { PrintRaw(PrintableLines(text)).IgnoreError(); }

absl::Status PrintRaw(const std::string& bytes) {
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
  return OutputStatus();
}

absl::Status OutputStatus() {
  return std::ferror(stdout) ? absl::DataLossError("cannot write to standard output")
                             : absl::OkStatus();
}

bool PrintsToTerminal() { return isatty(STDOUT_FILENO) != 0; }

void Complain(const std::string& message) {
  std::fprintf(stderr, "bracket: %s\n", Printable(message).c_str());
}

void LiveLine::Erase() {
  if (std::exchange(shown_, false)) std::fputs("\r\033[K", stderr);
}

void LiveLine::Show(const std::string& text) {
  winsize size = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return;
  // A line that wrapped could not be rewritten, and the terminal may add "^C" to it.
  int room = (size.ws_col > 3 ? size.ws_col : 80) - 3;
  const std::string shown = Printable(text);
  int bytes = 0;
  while (bytes < shown.size() && ((shown[bytes] & 0xc0) == 0x80 || room-- > 0)) ++bytes;
  std::fprintf(stderr, "\r%.*s\033[K", bytes, shown.c_str());
  shown_ = true;
}

}  // namespace bracket::cli
