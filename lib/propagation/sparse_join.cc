#include "lib/propagation/sparse_join.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "absl/container/flat_hash_map.h"

namespace bracket {
namespace {

// Moves the variables that two supports share from their places in one's keys to the other's.
class KeyProjection {
 public:
  KeyProjection(const Support& from, const Support& to) {
    for (size_t i = 0; i < from.scope.size(); ++i) {
      const size_t j =
          std::find(to.scope.begin(), to.scope.end(), from.scope[i]) - to.scope.begin();
      if (j == to.scope.size()) continue;
      const auto [shift, bits] = from.fields[i];
      const int rotation = to.fields[j].shift - shift;
      if (moves_.empty() || moves_.back().rotation != rotation) moves_.push_back({0, rotation});
      moves_.back().mask |= ((uint64_t{1} << bits) - 1) << shift;
    }
  }

  uint64_t operator()(uint64_t key) const {
    uint64_t moved = 0;
    for (const Move& move : moves_) moved |= std::rotl(key & move.mask, move.rotation);
    return moved;
  }

 private:
  struct Move {
    uint64_t mask;
    int rotation;
  };
  std::vector<Move> moves_;
};

}  // namespace

std::optional<Support> Support::Over(Scope scope, std::span<const int> domains) {
  Support support{std::move(scope)};
  support.fields.resize(support.scope.size());
  int shift = 0;
  for (size_t i = support.scope.size(); i-- > 0;) {
    const int states = domains[support.scope[i]];
    const int bits = static_cast<int>(std::bit_width(static_cast<unsigned>(states - 1)));
    support.fields[i] = {shift, bits};
    shift += bits;
    if (states > kMostStates || shift > 63) return std::nullopt;
  }
  return support;
}

std::optional<SparseJoin> SparseJoin::Make(const Support& x, const Support& y, Support& out,
                                           int64_t most_terms) {
  // The entries of y are grouped by their states of the shared variables, as placed in y's keys.
  const KeyProjection x_to_y(x, y);
  const uint64_t shared = x_to_y(~uint64_t{0});
  absl::flat_hash_map<uint64_t, uint32_t> groups;
  std::vector<uint32_t> group_of_y(y.keys.size());
  std::vector<uint32_t> first_member(1);
  for (size_t j = 0; j < y.keys.size(); ++j) {
    const auto [group, is_new] = groups.emplace(y.keys[j] & shared, groups.size());
    if (is_new) first_member.push_back(0);
    ++first_member[group_of_y[j] = group->second];
  }
  std::partial_sum(first_member.begin(), first_member.end(), first_member.begin());
  const KeyProjection y_to_out(y, out);
  std::vector<std::pair<uint32_t, uint64_t>> members(y.keys.size());
  for (size_t j = y.keys.size(); j-- > 0;)
    members[--first_member[group_of_y[j]]] = {j, y_to_out(y.keys[j])};

  SparseJoin join;
  join.first_term.reserve(x.keys.size() + 1);
  std::vector<uint32_t> partners(x.keys.size());  // the first, among the members
  int64_t count = 0;
  for (size_t i = 0; i < x.keys.size(); ++i) {
    join.first_term.push_back(count);
    const auto group = groups.find(x_to_y(x.keys[i]));
    if (group == groups.end()) continue;
    partners[i] = first_member[group->second];
    count += first_member[group->second + 1] - partners[i];
    if (count > most_terms) return std::nullopt;
  }
  join.first_term.push_back(count);

  join.terms.reserve(count);
  const KeyProjection x_to_out(x, out);
  absl::flat_hash_map<uint64_t, uint32_t> entries;
  for (size_t i = 0; i < x.keys.size(); ++i) {
    const uint64_t part = x_to_out(x.keys[i]);
    for (uint32_t member = partners[i]; join.terms.size() < join.first_term[i + 1]; ++member) {
      const uint64_t key = part | members[member].second;
      const auto [entry, is_new] = entries.emplace(key, entries.size());
      if (is_new) out.keys.push_back(key);
      join.terms.push_back({members[member].first, entry->second});
    }
  }
  return join;
}

}  // namespace bracket
