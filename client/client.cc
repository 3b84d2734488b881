#include "client/client.h"

#include <utility>

namespace bracket {

template <typename Item, typename Request, typename ItemsOf>
absl::StatusOr<std::vector<Item>> Client::ListAll(Request request, const CallOptions& options,
                                                  const ItemsOf& items_of) {
  std::vector<Item> items;
  do {
    auto page = ListPage(request, options);
    if (!page.ok()) return page.status();
    for (Item& item : *items_of(*page)) items.push_back(std::move(item));
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty());
  return items;
}

absl::StatusOr<std::vector<v1::Model>> Client::ListModels(const CallOptions& options) {
  return ListAll<v1::Model>(v1::ListModelsRequest(), options,
                            [](auto& page) { return page.mutable_models(); });
}

absl::StatusOr<std::vector<Client::Variable>> Client::ListVariables(const std::string& model,
                                                                    const CallOptions& options) {
  v1::ListVariablesRequest request;
  request.set_model(model);
  return ListAll<Variable>(request, options, [](auto& page) { return page.mutable_variables(); });
}

absl::StatusOr<v1::LoadModelResponse> Client::LoadDefinition(const std::string& name,
                                                             const v1::ModelDefinition& definition,
                                                             bool replace,
                                                             const CallOptions& options) {
  // As a file it goes in chunks, and so may be larger than one request.
  v1::LoadModelRequest header;
  header.set_name(name);
  header.set_file_name("definition.binpb");
  header.set_replace(replace);
  return LoadModel(header, definition.SerializeAsString(), options);
}

absl::StatusOr<v1::Update> Client::Solve(const v1::Query& query, const CallOptions& options,
                                         const UpdateCallback& on_update) {
  // Stopping needs the query's id, which comes with a running update.
  const UpdateCallback ignore = [](const v1::Update&) {};
  const bool needs_id = !on_update && options.stop.stop_possible();
  absl::StatusOr<v1::Update> last = RunQuery(query, options, needs_id ? ignore : on_update);
  if (last.ok() && on_update) on_update(*last);
  return last;
}

}  // namespace bracket
