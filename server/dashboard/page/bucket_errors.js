// The errors of a heuristic's split buckets, as a plot and a table.

import {axis, colour, Figure} from './charts.js';
import {el, notice, table} from './dom.js';
import {brief, count} from './format.js';
import {PagedList} from './paged_list.js';

const MOST_BARS = 240;

/** @type {import('./dom.js').Column<Bucket>[]} */
const COLUMNS = [
  {title: 'Worst buckets', cell: (bucket) => bucket.variable},
  {title: 'Mean error', numeric: true, cell: (bucket) => brief(bucket.mean_error_nats)},
  {title: 'Missed zeros', numeric: true, cell: (one) => `${brief(100 * one.missed_zero_share)}%`},
  {title: 'Mini-buckets', numeric: true, cell: (bucket) => count(bucket.mini_bucket_count)},
  {title: 'Width', numeric: true, cell: (bucket) => count(bucket.pseudo_width)},
];

/** @param {Bucket[]} buckets */
const worstFirst = (buckets) => [...buckets].sort((a, b) => b.mean_error_nats - a.mean_error_nats);

/**
 * Fills `host`, and returns the chart that it made, if any.
 * @param {HTMLElement} host
 * @param {BucketErrors} errors
 */
export function showBucketErrors(host, {buckets, heuristic}) {
  if (buckets.length === 0) {
    host.replaceChildren(notice('good', 'No bucket is split, so the heuristic is exact.'));
    return null;
  }
  const group = Math.ceil(buckets.length / MOST_BARS);
  const bars = Array.from({length: Math.ceil(buckets.length / group)},
    (_, i) => worstFirst(buckets.slice(i * group, (i + 1) * group))[0]);
  const figure = new Figure().describe(
    `Mean error in nats of the ${count(buckets.length)} split buckets at i-bound ` +
    `${heuristic.width_used}, by variable` +
    (group > 1 ? `; each bar is the worst of ${group}` : ''));
  /** @type {PagedList<Bucket>} */
  const list = new PagedList('buckets', 6, (one) => one.variable, (rows) => table(COLUMNS, rows));
  host.replaceChildren(figure.element, el('div', {}, list.show(worstFirst(buckets)).element));
  const dataset = {
    data: bars.map((bucket) => bucket.mean_error_nats),
    backgroundColor: colour('second'),
    categoryPercentage: 1,
    maxBarThickness: 32,
  };
  const labels = bars.map((bucket) => bucket.variable);
  return figure.draw('bar', [dataset], {
    x: axis({maxTicksLimit: 12, autoSkipPadding: 16},
      {type: 'category', labels, grid: {display: false}}),
    y: axis({callback: brief}, {beginAtZero: true}),
  }, {
    /** @param {{raw: number}} item */
    label: (item) => `${brief(item.raw)} nats`,
  });
}
