// The parts of bracket.proto that the page reads, as protobuf's JSON gives them.

/** A double, or "Infinity" or "-Infinity". */
type Real = number | string;
type Int64 = string;

interface Observation { variable: string; state: string }
interface Likelihood { variable: string; weights: number[] }
interface Marginal {
  variable: string; states: string[]; estimate: number[]; lower: number[]; upper: number[];
}
interface Solution {
  assignment: number[]; log_value: number; differences: Observation[]; cost?: string;
}

interface Query {
  model: string; task: string; variables: string[];
  observations: Observation[]; likelihoods: Likelihood[];
  limits: {time?: string; gap_nats?: number};
  top?: number;
}

interface Update {
  query_id: string; model: string; task: string; elapsed_seconds: number;
  outcome: string; stop_reason: string; error?: string; warnings: string[];
  log_lower: Real; log_upper: Real; log_estimate?: Real;
  utility_lower?: Real; utility_upper?: Real; cost?: string; cost_bound?: string;
  method: string; nodes: Int64; proved_rank_count?: number;
  assignment: number[]; choices: Observation[]; marginals: Marginal[]; solutions: Solution[];
}

interface Variable { name: string; state_count: number; states: string[] }
interface Model {
  name: string; digest: string; objective: string; size_bytes: Int64; entry_count: Int64;
  variable_count: number; factor_count: number; decision_count: number; noisy_node_count: number;
}
interface Heuristic {
  task: string; algorithm: string; width_used: number; exact: boolean; log_upper: Real;
  table_bytes: Int64; lookahead_bytes: Int64; use_count: Int64;
}
interface ModelDescription {
  model: Model; largest_domain: number; induced_width: number; heuristics: Heuristic[];
}
interface Bucket {
  variable: string; mini_bucket_count: number; pseudo_width: number;
  mean_error_nats: number; missed_zero_share: number;
}
interface BucketErrors { heuristic: Heuristic; buckets: Bucket[] }

interface ServerStatus {
  version: string; instance_id: string; uptime_seconds: number; answered_count: Int64;
  memory_limit_bytes: Int64; memory_used_bytes: Int64; model_bytes: Int64; compiled_bytes: Int64;
  model_count: number; thread_count: number; worker_count: number;
  running_count: number; queued_count: number; queue_limit: number;
}

/** The reply of /api/GetCliOptions: each option that the CLI needs here, with its value. */
type CliOptions = Record<string, string>;

/** The part of Chart.js 3 that the page uses. Debian's package has no declarations. */
declare class Chart {
  static instances: Record<string, Chart>;
  static defaults: any;
  constructor(canvas: HTMLCanvasElement, configuration: object);
  data: {labels: unknown[]; datasets: {label?: string; data: unknown[]}[]};
  options: any;
  update(mode?: string): void;
  destroy(): void;
}
