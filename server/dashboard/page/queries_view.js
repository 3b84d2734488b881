// The Queries view: a card for each running or long query, and a table of the quick ones.

import {boundsOf, gapText, outcomeOf} from './bounds.js';
import {byId, el, oncePerFrame, table} from './dom.js';
import {cliName, duration} from './format.js';
import {QueryCard} from './query_card.js';
import {QueryLog} from './query_log.js';

/** @typedef {import('./query_log.js').QueryRecord} QueryRecord */

const QUICK_ROWS = 12;

/** @type {(text: (bounds: import('./bounds.js').Bounds) => string) => (_: Update) => string} */
const ifKnown = (text) => (update) => boundsOf(update).known ? text(boundsOf(update)) : '';

/** @type {import('./dom.js').Column<Update>[]} */
const QUICK_COLUMNS = [
  {title: 'Model', cell: (update) => update.model},
  {title: 'Task', cell: (update) => cliName(update.task)},
  {title: 'Outcome', cell: (update) => {
    const [label, tone] = outcomeOf(update);
    const badge = el('span', {class: `badge ${tone}`, title: update.method}, label);
    return update.error ? el('div', {}, badge, el('p', {class: 'hint'}, update.error)) : badge;
  }},
  {title: 'Value reached', numeric: true, cell: ifKnown((bounds) => bounds.texts[1])},
  {title: 'Gap', numeric: true, cell: ifKnown(gapText)},
  {title: 'Time', numeric: true, cell: (update) => duration(update.elapsed_seconds)},
];

/**
 * @param {string} id of a list, whose section is hidden while it is empty
 * @param {number} length
 */
function showSection(id, length) {
  /** @type {HTMLElement} */ (byId(id).parentElement).hidden = length === 0;
}

export class QueriesView {
  constructor() {
    this.log = new QueryLog();
    /** @type {Map<QueryRecord, QueryCard>} */
    this.cards = new Map();
    /** @type {QueryRecord | undefined} */
    this.newestQuick = undefined;
    this.show = oncePerFrame(() => this.draw());
  }

  /** @param {Update} update */
  onUpdate(update) {
    this.log.add(update);
    this.show();
  }

  onBreak() {
    this.log.loseRunning();
    this.show();
  }

  draw() {
    if (byId('queries-view').hidden) return;
    const running = [...this.log.running.values()];
    const recent = [...this.log.long.values()].reverse();
    const quick = [...this.log.short.values()].reverse().slice(0, QUICK_ROWS);
    const kept = new Set([...running, ...recent]);
    for (const [record, card] of this.cards) {
      if (kept.has(record)) continue;
      card.destroy();
      this.cards.delete(record);
    }
    this.arrange('recent', recent);
    this.arrange('running', running);
    if (quick[0] !== this.newestQuick) {
      byId('quick').replaceChildren(table(QUICK_COLUMNS, quick.map((record) => record.latest)));
    }
    this.newestQuick = quick[0];
    showSection('quick', quick.length);
    byId('no-queries').hidden = kept.size + quick.length > 0;
  }

  /**
   * @param {string} id
   * @param {QueryRecord[]} records
   */
  arrange(id, records) {
    const list = byId(id);
    showSection(id, records.length);
    records.forEach((record, i) => {
      const card = this.cards.get(record) || new QueryCard(record);
      this.cards.set(record, card);
      card.refresh();
      if (list.children[i] === card.element) return;
      // Moving an element takes the keyboard's focus from it.
      const focused = card.element.contains(document.activeElement);
      list.insertBefore(card.element, list.children[i]);
      if (focused) card.element.focus({preventScroll: true});
    });
  }
}
