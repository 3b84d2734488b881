#include "lib/search/aobf.h"

namespace bracket {

Aobf::Aobf(std::shared_ptr<const SearchSpace> space, std::shared_ptr<MemoryBudget> memory)
    : space_(std::move(space)), memory_(std::move(memory)), cursor_(*space_), by_context_(251) {
  path_.emplace_back(space_->root(), FindOrAdd(space_->root()));
  if (space_->log_bound == kLogZero) or_nodes_[kRoot].solved = true;
}

size_t Aobf::FindOrAdd(int variable) {
  const SearchSpace::Node& node = space_->nodes[variable];
  const size_t index = or_nodes_.size();
  if (node.key_slot >= 0) {
    const uint64_t key = cursor_.offset(node.key_slot);
    const auto [entry, fresh] = by_context_[key % by_context_.size()].try_emplace(key, index);
    if (!fresh) return entry->second;
  }
  or_nodes_.push_back({.first = and_nodes_.size()});
  costs_.resize(node.states);
  cursor_.Costs(node, costs_.data());
  for (const double cost : costs_) and_nodes_.push_back({cost});
  Revise(variable, index);
  return index;
}

void Aobf::Revise(int variable, size_t index) {
  const SearchSpace::Node& node = space_->nodes[variable];
  OrNode& revised = or_nodes_[index];
  if (revised.solved) return;
  revised.cost = kInfinity;
  revised.solved = true;
  for (int state = 0; state < node.states; ++state) {
    const AndNode& choice = and_nodes_[revised.first + state];
    double cost = choice.cost;
    bool solved = node.children.empty() || choice.first != kUnexpanded;
    for (size_t i = 0; i < node.children.size() && choice.first != kUnexpanded; ++i) {
      const OrNode& child = or_nodes_[links_[choice.first + i]];
      cost += child.cost;
      solved &= child.solved;
    }
    if (cost < revised.cost || (cost == revised.cost && solved)) {
      revised = {cost, revised.first, state, solved};
    }
  }
}

bool Aobf::ReserveMore() {
  constexpr double kStep = 1 << 16;
  constexpr size_t kBytesPerContext = 48;
  const size_t bytes = or_nodes_.size() * (sizeof(OrNode) + kBytesPerContext) +
                       and_nodes_.size() * sizeof(AndNode) + links_.size() * sizeof(size_t);
  while (reserved_ < static_cast<double>(bytes)) {
    std::optional<Reservation> more = Reservation::Make(memory_, kStep);
    if (!more) return false;
    reservations_.push_back(std::move(*more));
    reserved_ += kStep;
  }
  return true;
}

SearchProgress Aobf::Run(const Stop& stop) {
  for (int64_t step = 1; !or_nodes_[kRoot].solved; ++step) {
    if (step % 256 == 0 && stop.Reached()) return SearchProgress::kPaused;
    const auto [variable, index] = path_.back();
    const SearchSpace::Node& node = space_->nodes[variable];
    const OrNode& here = or_nodes_[index];
    // A change of cost may change the cheapest partial solution, so it goes up first.
    const double before = here.cost;
    Revise(variable, index);
    if (here.solved || here.cost > before) {
      cursor_.Set(variable, 0);
      if (index != kRoot) path_.pop_back();
      continue;
    }
    cursor_.Set(variable, here.best);
    AndNode& choice = and_nodes_[here.first + here.best];
    if (choice.first == kUnexpanded) {
      if (!ReserveMore()) return SearchProgress::kOutOfMemory;
      ++expanded_;
      choice.first = links_.size();
      for (const int child : node.children) links_.push_back(FindOrAdd(child));
      continue;
    }
    size_t open = 0;
    while (or_nodes_[links_[choice.first + open]].solved) ++open;
    path_.emplace_back(node.children[open], links_[choice.first + open]);
  }
  return SearchProgress::kFinished;
}

Assignment Aobf::BestAssignment() const {
  Assignment assignment(space_->root(), -1);
  std::vector<std::pair<int, size_t>> pending = {{space_->root(), kRoot}};
  while (!pending.empty()) {
    const auto [variable, index] = pending.back();
    pending.pop_back();
    const OrNode& node = or_nodes_[index];
    if (variable != space_->root()) assignment[variable] = node.best;
    const size_t first = and_nodes_[node.first + node.best].first;
    const std::vector<int>& children = space_->nodes[variable].children;
    for (size_t i = 0; i < children.size() && first != kUnexpanded; ++i) {
      pending.emplace_back(children[i], links_[first + i]);
    }
  }
  return space_->tree->Decode(std::move(assignment));
}

}  // namespace bracket
