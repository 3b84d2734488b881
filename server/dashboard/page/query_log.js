// The queries that the page has heard of.

/** As on the server: a query that takes this long is remembered apart from the shorter ones. */
const LONG_SECONDS = 0.25;
const REMEMBERED = 50;
const MOST_POINTS = 400;

export class QueryRecord {
  /** @param {Update} first */
  constructor(first) {
    /** @type {Update[]} Thinned, and without long lists. */
    this.updates = [];
    this.latest = first;
    /** The page lost its stream while the query ran. */
    this.lost = false;
    /** Rises with each change. */
    this.version = 0;
    this.add(first);
  }

  get ended() {
    return this.latest.outcome !== 'OUTCOME_RUNNING';
  }

  get running() {
    return !this.ended && !this.lost;
  }

  /** @param {Update} update which may be old, when a new stream repeats the history */
  add(update) {
    this.lost = false;
    ++this.version;
    const old = this.updates.length > 0 && update.elapsed_seconds <= this.latest.elapsed_seconds;
    if (old && update.outcome === 'OUTCOME_RUNNING') return;
    if (this.updates.length >= MOST_POINTS) this.thin();
    this.latest = {...update, assignment: [], choices: [], marginals: [], solutions: []};
    this.updates.push(this.latest);
  }

  lose() {
    this.lost = !this.ended;
    ++this.version;
  }

  /** Keeps the first update in each of equal steps of the charts' logarithmic time. */
  thin() {
    /** @param {Update} update */
    const place = (update) => Math.log(update.elapsed_seconds + 1e-3);
    const step = (place(this.latest) - place(this.updates[0])) / (MOST_POINTS / 2);
    this.updates = this.updates.filter((update, i, all) =>
      i === 0 || Math.floor(place(update) / step) > Math.floor(place(all[i - 1]) / step));
  }
}

export class QueryLog {
  constructor() {
    /** @type {Map<string, QueryRecord>} Each of these is oldest first. */
    this.running = new Map();
    /** @type {Map<string, QueryRecord>} */
    this.long = new Map();
    /** @type {Map<string, QueryRecord>} */
    this.short = new Map();
  }

  /** @param {Update} update */
  add(update) {
    const id = update.query_id;
    const known = this.running.get(id) || this.long.get(id) || this.short.get(id);
    if (known && known.ended) return;
    if (known) known.add(update);
    this.file(known || new QueryRecord(update));
  }

  loseRunning() {
    for (const record of [...this.running.values()]) {
      record.lose();
      this.file(record);
    }
  }

  /** @param {QueryRecord} record */
  file(record) {
    const {query_id: id, elapsed_seconds: seconds} = record.latest;
    const ended = record.lost || seconds >= LONG_SECONDS ? this.long : this.short;
    const home = record.running ? this.running : ended;
    for (const group of [this.running, this.long]) {
      if (group !== home) group.delete(id);
    }
    home.set(id, record);
    if (ended.size > REMEMBERED) ended.delete(ended.keys().next().value);
  }
}
