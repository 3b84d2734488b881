#include "client/cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

namespace bracket::cli {

void Print(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void Complain(const std::string& message) {
  std::fprintf(stderr, "bracket: %s\n", message.c_str());
}

LiveLine::~LiveLine() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void LiveLine::Show(const std::string& text) {
  winsize size = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return;
  // A line that wrapped could not be rewritten, and the terminal may add "^C" to it.
  const int room = (size.ws_col > 3 ? size.ws_col : 80) - 3;
  std::fprintf(stderr, "\r%.*s\033[K", room, text.c_str());
  shown_ = true;
}

}  // namespace bracket::cli
