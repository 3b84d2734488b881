#pragma once

#include "client/replicas.h"

namespace bracket::remote {

// Client::Watch.
absl::Status WatchAll(Replicas& replicas, const v1::WatchRequest& request,
                      const Client::UpdateCallback& on_update, const Terms& terms);

}  // namespace bracket::remote
