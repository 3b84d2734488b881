#include "server/monitor/metrics.h"

#include <prometheus/text_serializer.h>

#include "lib/runtime/kept.h"
#include "server/machine.h"
#include "server/service.h"

namespace bracket::server {
namespace {

prometheus::Family<prometheus::Counter>& AddCounters(prometheus::Registry& registry,
                                                     const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

prometheus::Histogram& AddSeconds(prometheus::Registry& registry, const char* name,
                                  const char* help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry).Add(
      {}, prometheus::Histogram::BucketBoundaries{1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1,
                                                  3, 10, 30, 100, 300});
}

// A series whose value the service keeps. By convention, a counter's name ends in _total.
prometheus::MetricFamily Reading(const std::string& name, const char* help, int64_t value) {
  prometheus::ClientMetric metric;
  metric.counter.value = metric.gauge.value = static_cast<double>(value);
  const auto type =
      name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
  return {name, help, type, {metric}};
}

}  // namespace

Metrics::Metrics()
    : queries_(AddCounters(registry_, "bracket_queries_total",
                           "Queries, batches and compilations that have ended or were refused.")),
      changes_(AddCounters(registry_, "bracket_model_changes_total", "Loads and unloads.")),
      denials_(
          AddCounters(registry_, "bracket_denied_calls_total", "Calls that lacked the right token.")
              .Add({})),
      cases_(AddCounters(registry_, "bracket_batch_cases_total",
                         "Cases of the batches that have ended.")
                 .Add({})),
      queue_seconds_(AddSeconds(registry_, "bracket_queue_seconds",
                                "Time that an answered query waited for a worker.")),
      first_bound_seconds_(AddSeconds(registry_, "bracket_first_bound_seconds",
                                      "Time from a query's arrival to its first bound.")),
      solve_seconds_(AddSeconds(registry_, "bracket_solve_seconds",
                                "Time that an answered query took, less that in the queue.")) {}

void Metrics::CountQuery(const QueryEvent& event, const std::string& call, const std::string& task,
                         const std::string& outcome) {
  queries_.Add({{"call", call}, {"task", task}, {"outcome", outcome}}).Increment();
  if (event.call == QueryEvent::Call::kBatch) cases_.Increment(static_cast<double>(event.answers));
  if (event.call != QueryEvent::Call::kSolve || !event.status.ok()) return;
  queue_seconds_.Observe(event.queue_seconds);
  solve_seconds_.Observe(event.seconds - event.queue_seconds);
  if (event.first_bound_seconds) first_bound_seconds_.Observe(*event.first_bound_seconds);
}

void Metrics::CountChange(const std::string& change, const std::string& outcome) {
  changes_.Add({{"change", change}, {"outcome", outcome}}).Increment();
}

std::string Metrics::Text(const Service& service, int64_t dropped_log_lines) const {
  const v1::ServerStatus status = service.GetStatus();
  const Shelf::Counts cache = service.memory().budget()->shelf()->counts();
  std::vector<prometheus::MetricFamily> families = registry_.Collect();
  families.insert(
      families.end(),
      {Reading("bracket_queries_running", "Calls that have a worker.", status.running_count()),
       Reading("bracket_queue_depth", "Calls that wait for a worker.", status.queued_count()),
       Reading("bracket_queue_limit", "The most calls that may wait.", status.queue_limit()),
       Reading("bracket_workers", "The most calls that run at once.", status.worker_count()),
       Reading("bracket_watchers", "Open watches.", service.watch_hub().watcher_count()),
       Reading("bracket_models", "Loaded models.", status.model_count()),
       Reading("bracket_cache_hits_total", "Uses of tables that were compiled before.", cache.hits),
       Reading("bracket_cache_misses_total", "Tables that were compiled and kept.",
               cache.additions),
       Reading("bracket_cache_evictions_total", "Tables dropped to make room.", cache.evictions),
       Reading("bracket_memory_limit_bytes", "The budget.", status.memory_limit_bytes()),
       Reading("bracket_memory_used_bytes", "Reserved in the budget.", status.memory_used_bytes()),
       Reading("bracket_memory_model_bytes", "Reserved for models.", status.model_bytes()),
       Reading("bracket_memory_compiled_bytes", "Reserved for kept tables.", cache.bytes),
       Reading("bracket_memory_resident_bytes", "The process' resident memory.",
               ProcessResidentBytes()),
       Reading("bracket_log_dropped_lines_total", "Lines that the log's reader was too slow for.",
               dropped_log_lines)});
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace bracket::server
