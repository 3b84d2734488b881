#pragma once

#include <memory>
#include <vector>

#include "lib/buckets/mini_bucket_tree.h"
#include "lib/search/search_guide.h"

namespace bracket {

// Mini-bucket tables for a whole model, which queries share. The tree's variable i is the model's
// order[i].
struct Heuristic {
  Heuristic(std::vector<int> order, std::shared_ptr<const MiniBucketTree> tree)
      : order(std::move(order)), tree(std::move(tree)), guide(this->tree) {}

  std::vector<int> order;
  std::shared_ptr<const MiniBucketTree> tree;
  SearchGuide guide;  // of use only for the MPE
};

}  // namespace bracket
