#include "client/client.h"

namespace bracket {

absl::StatusOr<std::vector<v1::Model>> Client::ListModels(const CallOptions& options) {
  std::vector<v1::Model> models;
  v1::ListModelsRequest request;
  do {
    const absl::StatusOr<v1::ListModelsResponse> page = ListPage(request, options);
    if (!page.ok()) return page.status();
    models.insert(models.end(), page->models().begin(), page->models().end());
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty());
  return models;
}

absl::StatusOr<v1::Update> Client::Solve(const v1::Query& query, const CallOptions& options,
                                         const UpdateCallback& on_update) {
  if (!on_update && !options.stop.stop_possible()) return RunQuery(query, options, nullptr);

  // Stopping needs the query's id, so a stop that comes before the first update waits for it.
  std::optional<std::stop_callback<std::function<void()>>> stopper;
  absl::StatusOr<v1::Update> last = RunQuery(query, options, [&](const v1::Update& update) {
    if (!stopper) {
      stopper.emplace(options.stop, [this, id = update.query_id()] {
        // If this fails, the query has ended or the stream reports the same trouble.
        StopQuery(id, {.timeout = std::chrono::seconds(5)}).IgnoreError();
      });
    }
    if (on_update) on_update(update);
  });
  if (last.ok() && on_update) on_update(*last);
  return last;
}

}  // namespace bracket
