// A query's two charts: its bounds, and their gap.

import {boundsOf, gapText} from './bounds.js';
import {axis, colour, Figure, steps} from './charts.js';
import {el} from './dom.js';
import {brief, decimalsFor, duration, fixed} from './format.js';

/** @typedef {import('./bounds.js').Bounds} Bounds */

/** Earlier bounds that lie more than this many gaps from the latest are left off the chart. */
const REACH = 12;

/**
 * The range that shows the latest bounds apart, however far off the first ones were.
 * @param {Bounds[]} series
 */
function focus(series) {
  const latest = series[series.length - 1];
  const gaps = series.map((bounds) => bounds.gap).filter((gap) => gap > 0 && gap < Infinity);
  const reach = REACH * (latest.gap || gaps[Math.floor(gaps.length / 2)] || Infinity);
  const shown = series.flatMap((bounds) => bounds.values.filter((value, side) =>
    Number.isFinite(value) && !(Math.abs(value - latest.values[side]) > reach)));
  const [least, most] = shown.length ? [Math.min(...shown), Math.max(...shown)] : [0, 0];
  const margin = Math.max(0.1 * (most - least), 1e-10 * Math.abs(most));
  return {min: least - (most > least ? margin : 1), max: most + (most > least ? margin : 1)};
}

/**
 * A logarithmic axis with ticks at round values: fewer in each decade, the more it spans.
 * @param {(value: number) => string} label
 */
function logAxis(label) {
  /** @param {{min: number, max: number, ticks: object[], maxWidth: number}} scale */
  function afterBuildTicks(scale) {
    const [low, high] = [Math.log10(scale.min), Math.log10(scale.max)];
    const crowding = (high - low) * (scale.maxWidth < 450 ? 1.6 : 1);
    const multiples = crowding < 1 ? [1, 2, 3, 5, 7] : crowding < 2.5 ? [1, 2, 5] : [1];
    const values = [];
    for (let power = Math.floor(low); power <= high; ++power) {
      values.push(...multiples.map((multiple) => multiple * 10 ** power));
    }
    scale.ticks = values.filter((value) => value >= scale.min && value <= scale.max)
      .map((value) => ({value}));
  }
  return axis({callback: label, maxTicksLimit: 9, autoSkipPadding: 12},
    {type: 'logarithmic', afterBuildTicks});
}

const timeAxis = () => logAxis((value) => value < 1 ? duration(value) : `${brief(value)} s`);

/** @type {(value: number, index: number, ticks: {value: number}[]) => string} */
const boundLabel = (value, _, ticks) =>
  fixed(value, ticks.length > 1 ? decimalsFor(ticks[1].value - ticks[0].value) : 2);

/** Marks the latest point, so that a single one shows too. */
const MARKED_END = {
  /** @param {{dataIndex: number, dataset: {data: unknown[]}}} point */
  pointRadius: (point) => point.dataIndex === point.dataset.data.length - 1 ? 2.5 : 0,
};

export class BoundsCharts {
  constructor() {
    this.figures = [new Figure(), new Figure()];
    this.element = el('div', {class: 'query-charts'}, ...this.figures.map((one) => one.element));
    /** @type {Chart[]} Made when first shown. */
    this.charts = [];
    /** @type {Bounds[]} */
    this.series = [];
  }

  create() {
    /** @param {{parsed: {x: number}}[]} items */
    const title = (items) => items.length ? duration(items[0].parsed.x) : '';
    /** @typedef {{dataIndex: number, datasetIndex: number}} Item */
    const band = {...MARKED_END, fill: '+1', backgroundColor: colour('band')};
    this.charts = [
      this.figures[0].draw('line', [steps('second', band), steps('accent', MARKED_END)],
        {x: timeAxis(), y: axis({callback: boundLabel, includeBounds: false, maxTicksLimit: 7})}, {
          title,
          /** @param {Item} item */
          label: ({dataIndex: i, datasetIndex: side}) =>
            `${this.series[i].names[side]}: ${this.series[i].texts[side]}`,
        }),
      this.figures[1].draw('line', [steps('muted', MARKED_END)],
        {x: timeAxis(), y: logAxis(brief)}, {
          title,
          /** @param {Item} item */
          label: (item) => `Gap: ${gapText(this.series[item.dataIndex])}`,
        }),
    ];
  }

  /** @param {Update[]} updates */
  show(updates) {
    if (this.charts.length === 0) this.create();
    const latest = boundsOf(updates[updates.length - 1]);
    this.series = updates.map((update) => boundsOf(update, latest.quantity === 'cost'));
    const times = updates.map((update) => Math.max(update.elapsed_seconds, 1e-4));
    /** @param {(bounds: Bounds) => number} read gives no point where it is not finite */
    const points = (read) => this.series.map((bounds, i) =>
      ({x: times[i], y: Number.isFinite(read(bounds)) ? read(bounds) : null}));

    const [boundsChart, gapChart] = this.charts;
    boundsChart.data.datasets.forEach((dataset, side) => {
      dataset.data = points((bounds) => bounds.values[side]);
    });
    Object.assign(boundsChart.options.scales.y, focus(this.series));
    const gapPoints = points((bounds) => bounds.gap || NaN);
    const gaps = gapPoints.flatMap(({y}) => y === null ? [] : [y]);
    gapChart.data.datasets[0].data = gapPoints;
    Object.assign(gapChart.options.scales.y, gaps.length ?
      {min: Math.min(...gaps) / 1.5, max: Math.max(...gaps) * 1.5} : {min: 1, max: 10});

    const missing = latest.names.filter((_, side) => !Number.isFinite(latest.values[side]));
    this.figures[0].describe(`Bounds on ${latest.quantity} over time` +
      (missing.length ? ` (${missing.join(' and ').toLowerCase()} not finite)` : ''));
    this.figures[1].describe(latest.unit ? `Gap in ${latest.unit}` : 'Gap');
    this.figures[1].element.hidden = gaps.length === 0;
    this.element.classList.toggle('single', gaps.length === 0);
    const min = times[this.series.findIndex((bounds) => bounds.values.some(Number.isFinite))];
    const max = Math.max(times[times.length - 1] * 1.1, min * 1.5);
    for (const chart of this.charts) {
      Object.assign(chart.options.scales.x, {min, max});
      chart.update('none');
    }
  }

  destroy() {
    for (const chart of this.charts.splice(0)) chart.destroy();
  }
}
