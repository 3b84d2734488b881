// The Server view: memory, queue and rate, now and over the last minutes.

import {axis, Figure, steps} from './charts.js';
import {byId, el, factList} from './dom.js';
import {brief, bytes, count, duration} from './format.js';

const WINDOW_SECONDS = 120;

/** @typedef {ServerStatus & {rate: number}} Sample */
/** @typedef {[label: string, colour: string, read: (sample: Sample) => number]} Line */

/** @type {{title: string, lines: Line[]}[]} */
const PLOTS = [
  {title: 'Rate', lines: [['Answers a second', 'accent', (sample) => sample.rate]]},
  {title: 'Queue', lines: [
    ['Running', 'accent', (sample) => sample.running_count],
    ['Queued', 'second', (sample) => sample.queued_count],
  ]},
  {title: 'Memory in use', lines: [
    ['MiB', 'accent', (sample) => Number(sample.memory_used_bytes) / 2 ** 20],
  ]},
];

/** @param {typeof PLOTS[0]} plot */
function drawPlot({title, lines}) {
  const figure = new Figure().describe(`${title} over the last two minutes`);
  figure.caption.replaceChildren(
    ...lines.map(([label, colour]) => el('span', {class: `swatch ${colour}`}, label)));
  byId('server-charts').append(el('div', {class: 'card'}, el('h2', {}, title), figure.element));
  /** @param {number} seconds */
  const ago = (seconds) => seconds < 0 ? `−${count(-seconds)} s` : 'now';
  return figure.draw('line', lines.map(([label, colour]) => steps(colour, {label, clip: 2})), {
    x: axis({callback: ago, stepSize: 30}, {min: -WINDOW_SECONDS, max: 0}),
    y: axis({callback: brief, precision: 0}, {min: 0, suggestedMax: 4}),
  }, {
    /** @param {{parsed: {x: number}}[]} items */
    title: (items) => ago(items[0].parsed.x),
  });
}

/** @param {ServerStatus} status */
function showMemory(status) {
  const [limit, used, models, compiled] = [status.memory_limit_bytes, status.memory_used_bytes,
    status.model_bytes, status.compiled_bytes].map(Number);
  /** @type {[string, number, string][]} */
  const parts = [
    ['Models', models, 'second'],
    ['Compiled tables', compiled, 'accent'],
    ['Queries and the program', Math.max(0, used - models - compiled), 'edge'],
    ['Free', Math.max(0, limit - used), 'free'],
  ];
  byId('memory-total').textContent = `${bytes(used)} of ${bytes(limit)}`;
  byId('memory-parts').replaceChildren(
    el('div', {class: 'meter'}, ...parts.map(([, size, colour]) => {
      const part = el('div', {class: colour});
      part.style.flexGrow = String(size);
      return part;
    })),
    factList(parts.map(([label, size, colour]) => [label, bytes(size), colour])));
}

export class ServerView {
  constructor() {
    /** @type {Sample[]} Of one run of the server. */
    this.samples = [];
    /** @type {Chart[]} */
    this.charts = [];
  }

  /** @param {ServerStatus} status */
  onStatus(status) {
    this.samples = this.samples.filter((sample) => sample.instance_id === status.instance_id &&
      sample.uptime_seconds > status.uptime_seconds - WINDOW_SECONDS - 2);
    const before = this.samples[this.samples.length - 1] || {answered_count: 0, uptime_seconds: 0};
    const rate = (Number(status.answered_count) - Number(before.answered_count)) /
      (status.uptime_seconds - before.uptime_seconds);
    this.samples.push({...status, rate});
    this.show();
  }

  show() {
    const now = this.samples[this.samples.length - 1];
    if (byId('server-view').hidden) return;
    byId('server-facts').replaceChildren(factList([
      ['Answers a second', brief(now.rate)],
      ['Running', `${count(now.running_count)} of ${count(now.worker_count)}`],
      ['Queued', `${count(now.queued_count)} of ${count(now.queue_limit)}`],
      ['Answered', count(now.answered_count)],
      ['Models', count(now.model_count)],
      ['Threads', count(now.thread_count)],
      ['Up for', duration(now.uptime_seconds)],
      ['Version', now.version],
    ]));
    showMemory(now);
    if (this.charts.length === 0) this.charts = PLOTS.map(drawPlot);
    this.charts.forEach((chart, i) => {
      PLOTS[i].lines.forEach(([, , read], line) => {
        chart.data.datasets[line].data = this.samples.map((sample) =>
          ({x: sample.uptime_seconds - now.uptime_seconds, y: read(sample)}));
      });
      chart.update('none');
    });
  }
}
