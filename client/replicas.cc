#include "client/replicas.h"

#include <map>
#include <set>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"

namespace bracket::remote {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kResolveInterval(5000);
constexpr milliseconds kResolveIntervalAfterFailure(200);
constexpr milliseconds kProbeTime(5000);  // for calls that a live server answers at once

absl::Status Unresolved(const std::string& host) {
  return absl::UnavailableError(
      absl::StrCat("the server at ", host, " is unavailable: the name has no address"));
}

// Servers often listen on only one of a host's address families, and silence on the other is no
// missed replica. So each host is judged by the family in which more answer.
std::vector<Replicas::Replica> Distinct(const std::vector<Address>& addresses,
                                        std::vector<Replicas::Replica> found) {
  std::map<std::string, int> ipv6_lead;
  std::set<std::string> with_ipv4;
  for (size_t i = 0; i < found.size(); ++i) {
    if (found[i].status.ok()) ipv6_lead[addresses[i].given] += addresses[i].ipv6() ? 1 : -1;
    if (!addresses[i].ipv6()) with_ipv4.insert(addresses[i].given);
  }
  std::vector<Replicas::Replica> distinct;
  std::set<std::string> instances;
  for (size_t i = 0; i < found.size(); ++i) {
    const std::string& host = addresses[i].given;
    const bool by_ipv6 = ipv6_lead[host] > 0 || !with_ipv4.contains(host);
    if (found[i].status.ok() ? instances.insert(found[i].status->instance_id()).second
                             : addresses[i].ipv6() == by_ipv6) {
      distinct.push_back(std::move(found[i]));
    }
  }
  return distinct;
}

}  // namespace

void InParallel(size_t count, const std::function<void(size_t)>& work) {
  std::vector<std::jthread> threads;
  for (size_t i = 1; i < count; ++i) threads.emplace_back(work, i);
  if (count > 0) work(0);
}

Replicas::Replicas(std::string addresses, ConnectOptions options)
    : label_(std::move(addresses)), options_(std::move(options)), hosts_(ParseAddresses(label_)) {
  if (const absl::Status fault = Link::Check(options_); !fault.ok()) hosts_ = fault;
  if (!hosts_.ok()) return;
  options_.tls |= !(options_.tls_ca + options_.tls_certificate + options_.tls_name).empty();
  if (hosts_->empty()) {
    route_.link = std::make_shared<Link>(label_, label_, options_);
  } else if (options_.tls_name.empty()) {
    const HostPort& first = hosts_->front();
    const bool ipv6 = first.text.starts_with('[');
    options_.tls_name = absl::StrCat(ipv6 ? "[" + first.host + "]" : first.host, ":", first.port);
  }
}

// gRPC's own resolver takes only one name, and looks again only when a connection fails, so it
// would never see an added replica.
absl::StatusOr<Replicas::Route> Replicas::Balanced(bool after_failure) {
  if (!hosts_.ok()) return hosts_.status();
  std::unique_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  const bool stale =
      now - resolved_ > (after_failure ? kResolveIntervalAfterFailure : kResolveInterval);
  if (!hosts_->empty() && (stale || route_.link == nullptr)) {
    resolved_ = now;
    lock.unlock();  // other calls go on with the old addresses
    std::vector<Address> addresses = Resolve(*hosts_);
    const std::string target = TargetOf(addresses);
    lock.lock();
    if (!target.empty() && addresses != addresses_) {
      route_ = {std::make_shared<Link>(target, label_, options_), AreSeveral(addresses)};
      addresses_ = std::move(addresses);
    }
  }
  if (route_.link == nullptr) return Unresolved(label_);
  return route_;
}

absl::Status Replicas::OnFirst(
    const Terms& terms, const std::function<absl::Status(const Link&, const Terms&)>& attempt) {
  const absl::StatusOr<Route> route = Balanced();
  if (!route.ok()) return route.status();
  SharedTerms shared(terms.Within(kProbeTime));
  if (!route->several) return attempt(*route->link, shared.terms());
  const std::vector<Address> all = addresses();
  std::vector<absl::Status> results(all.size());
  InParallel(all.size(), [&](size_t i) {
    const auto link = LinkTo(all[i]);
    results[i] = link ? attempt(*link, shared.terms()) : Unresolved(all[i].given);
    if (results[i].ok()) shared.Cancel();
  });
  for (const absl::StatusCode code : {absl::StatusCode::kOk, absl::StatusCode::kNotFound}) {
    for (const absl::Status& result : results) {
      if (result.code() == code) return result;
    }
  }
  return results.front();
}

std::vector<Replicas::Replica> Replicas::Survey(const Terms& terms) {
  const auto ask = [probe = terms.Within(kProbeTime)](const Link& link) {
    return link.Unary(&Stub::GetStatus, v1::GetStatusRequest(), probe);
  };
  const absl::StatusOr<Route> route = Balanced(/*after_failure=*/true);
  if (!route.ok()) return {{{label_, route.status()}}};
  if (!route->several) return {{{label_, ask(*route->link)}, route->link}};
  const std::vector<Address> all = addresses();
  std::vector<Replica> found(all.size());
  InParallel(all.size(), [&](size_t i) {
    const auto link = LinkTo(all[i]);
    found[i] = {{all[i].Label(), link ? ask(*link) : Unresolved(all[i].given)}, link};
  });
  return Distinct(all, std::move(found));
}

bool Replicas::HandsOver(const std::string& peer, const Terms& terms) {
  const absl::StatusOr<Route> route = Balanced();
  return route.ok() && route->several &&
         !Link(peer, peer, options_).CheckHealth(terms.Within(kProbeTime)).ok() &&
         OnFirst(terms, &Link::CheckHealth).ok();
}

std::vector<Address> Replicas::addresses() {
  const std::lock_guard lock(mutex_);
  return addresses_;
}

std::shared_ptr<const Link> Replicas::LinkTo(const Address& address) const {
  if (address.numeric.empty()) return nullptr;
  return std::make_shared<Link>(TargetOf({address}), address.Label(), options_);
}

}  // namespace bracket::remote
