// One query: its bounds as figures and charts, its method, and a button to stop it.

import {call, codeOf, messageOf} from './api.js';
import {boundsOf, gapText, outcomeOf} from './bounds.js';
import {BoundsCharts} from './bounds_charts.js';
import {button, el, factList, notice, say} from './dom.js';
import {count, duration, fixed, TASKS} from './format.js';

/** @typedef {import('./query_log.js').QueryRecord} QueryRecord */

/** Of a value that a double can hold. */
const LARGEST_LOG = 700;

/** @param {string} text */
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/**
 * @param {Update} update
 * @returns {import('./dom.js').Fact[]}
 */
function factsOf(update) {
  const bounds = boundsOf(update);
  /** @type {import('./dom.js').Fact[]} */
  const facts = [];
  if (update.outcome === 'OUTCOME_SOLVED' && bounds.known) {
    facts.push([capitalised(bounds.quantity), bounds.texts[1]]);
    const [, logOf] = bounds.quantity.split('log ');
    if (logOf && Math.abs(bounds.values[1]) < LARGEST_LOG) {
      facts.push([capitalised(logOf), Math.exp(bounds.values[1]).toPrecision(5)]);
    }
  } else if (update.outcome === 'OUTCOME_RUNNING' || bounds.known) {
    facts.push([bounds.names[0], bounds.texts[0], 'second'],
      [bounds.names[1], bounds.texts[1], 'accent'], ['Gap', gapText(bounds)]);
    const estimate = Number(update.log_estimate);
    if (Number.isFinite(estimate)) facts.push(['Estimate', fixed(estimate, bounds.decimals)]);
  }
  return [...facts, ['Time', duration(update.elapsed_seconds)]];
}

/** @param {QueryRecord} record */
function noticesOf({latest, lost}) {
  const notices = latest.warnings.map((warning) => notice('warning', warning));
  if (latest.error) notices.push(notice('error', latest.error));
  if (latest.outcome === 'OUTCOME_IMPOSSIBLE') {
    notices.push(notice('warning', 'Every assignment that agrees with the evidence has weight 0.'));
  }
  if (lost) notices.push(notice('warning', 'The connection broke while this query ran.'));
  return notices;
}

export class QueryCard {
  /** @param {QueryRecord} record */
  constructor(record) {
    const {model, task, query_id: id} = record.latest;
    this.record = record;
    this.badge = el('span', {role: 'status'});
    this.stopButton = button('Stop', () => this.stop(),
      {'aria-label': `Stop the query on ${model}`});
    this.facts = el('div');
    this.method = el('p', {class: 'method muted'});
    this.notices = el('div');
    this.stopError = notice('error', '');
    this.stopError.hidden = true;
    this.charts = new BoundsCharts();
    this.element = el('article', {'class': 'card query', 'tabindex': '-1', 'data-query': id},
      el('div', {class: 'title-row'},
        el('div', {}, el('h3', {}, model),
          el('p', {class: 'hint'}, TASKS.get(task) || task, el('code', {class: 'id'}, id))),
        this.badge, this.stopButton),
      this.facts, this.method, this.notices, this.stopError, this.charts.element);

    // The versions of the record that the text and the charts show.
    this.written = 0;
    this.drawn = 0;
    // Charts are costly, so only those in sight are drawn.
    this.inSight = false;
    this.sight = new IntersectionObserver((entries) => {
      this.inSight = entries[entries.length - 1].isIntersecting;
      this.refresh();
    }, {rootMargin: '300px'});
    this.sight.observe(this.element);
  }

  refresh() {
    const {version, updates} = this.record;
    if (this.written !== version) this.write();
    this.written = version;
    if (this.drawn === version || !this.inSight || this.charts.element.hidden) return;
    this.charts.show(updates);
    this.drawn = version;
  }

  write() {
    const {latest, lost, running, updates} = this.record;
    const [label, tone] = lost ? ['Interrupted', 'warning'] : outcomeOf(latest);
    say(this.badge, label);
    this.badge.className = `badge ${tone}`;
    if (!running && document.activeElement === this.stopButton) this.element.focus();
    this.stopButton.hidden = !running;
    this.facts.replaceChildren(factList(factsOf(latest)));
    const nodes = Number(latest.nodes) ? ` · ${count(latest.nodes)} nodes` : '';
    say(this.method, latest.method && `Method: ${latest.method}${nodes}`);
    this.notices.replaceChildren(...noticesOf(this.record));
    const instant = !running && (updates.length < 2 || latest.elapsed_seconds < 0.05);
    this.charts.element.hidden = !boundsOf(latest).known || instant;
  }

  async stop() {
    try {
      say(this.stopError, '');
      await call('StopQuery', {query_id: this.record.latest.query_id});
    } catch (error) {
      // It is not found if it has just ended by itself.
      if (codeOf(error) !== 'NOT_FOUND') say(this.stopError, messageOf(error));
    }
  }

  destroy() {
    this.sight.disconnect();
    this.charts.destroy();
    this.element.remove();
  }
}
