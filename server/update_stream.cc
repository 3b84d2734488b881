#include "server/update_stream.h"

namespace bracket::server {

double UpdateStream::SendIfDue() {
  if (const double now = SecondsSince(start_); now >= pacer_.NextUpdate(changed_)) {
    const bool detail = pacer_.RecordUpdate(now, changed_.exchange(false));
    // The last answer is sent by whoever has the solver's result.
    if (const Answer answer = solver_.Latest(detail); answer.outcome == Outcome::kRunning) {
      send_(answer);
    }
  }
  return pacer_.NextUpdate(changed_) - SecondsSince(start_);
}

}  // namespace bracket::server
