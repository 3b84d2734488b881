#pragma once

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <string>

#include "server/observer.h"

namespace bracket::server {

// The series of /metrics. Thread-safe. A series lasts for good, so no label may be a client's text.
class Metrics {
 public:
  Metrics();

  void CountQuery(const QueryEvent& event, const std::string& call, const std::string& task,
                  const std::string& outcome);
  void CountChange(const std::string& change, const std::string& outcome);
  void CountDenial() { denials_.Increment(); }

  std::string Text(const Service& service, int64_t dropped_log_lines) const;

 private:
  prometheus::Registry registry_;
  prometheus::Family<prometheus::Counter>& queries_;
  prometheus::Family<prometheus::Counter>& changes_;
  prometheus::Counter& denials_;
  prometheus::Counter& cases_;
  prometheus::Histogram& queue_seconds_;
  prometheus::Histogram& first_bound_seconds_;
  prometheus::Histogram& solve_seconds_;
};

}  // namespace bracket::server
