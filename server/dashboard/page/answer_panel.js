// The detail of one query's answer: marginals, an assignment or the K best, and its download.

import {button, el, say, table} from './dom.js';
import {cliName, count, fixed} from './format.js';
import {marginalBars} from './marginal_bars.js';
import {PagedList} from './paged_list.js';

const MOST_DIFFERENCES = 8;

/** @type {Record<string, string>} */
const TITLES = {TASK_MAR: 'Marginals', TASK_MEU: 'Decisions', TASK_PR: 'Answer'};

/** @param {Observation} choice */
const choiceText = ({variable, state}) => `${variable} = ${state}`;

/**
 * In a model without names, an assignment comes as indices alone.
 * @param {number[]} assignment
 */
const byIndex = (assignment) =>
  assignment.map((state, variable) => ({variable: String(variable), state: String(state)}));

/** @typedef {{rank: number, proved: boolean, solution: Solution, best: Solution}} Ranked */

/** @param {Ranked} ranked */
function differencesOf({solution, best}) {
  if (solution.differences.length) return solution.differences;
  return solution.assignment.flatMap((state, i) =>
    state === best.assignment[i] ? [] : [{variable: String(i), state: String(state)}]);
}

/** @param {Ranked[]} rows */
function rankedTable(rows) {
  return table([
    {title: 'Rank', cell: (row) => row.proved ? count(row.rank) : `${count(row.rank)} (unproved)`},
    {
      title: rows[0].solution.cost ? 'Cost' : 'Log weight',
      numeric: true,
      cell: ({solution}) => solution.cost || fixed(solution.log_value, 6),
    },
    {title: 'Differs from the best in', cell: (row) => {
      const all = differencesOf(row);
      const rest = all.length - MOST_DIFFERENCES;
      return all.slice(0, MOST_DIFFERENCES).map(choiceText).join(', ') +
        (rest > 0 ? ` and ${count(rest)} more` : '');
    }},
  ], rows);
}

/** @param {Update} update */
function download(update) {
  const href = URL.createObjectURL(
    new Blob([JSON.stringify(update), '\n'], {type: 'application/json'}));
  el('a', {href, download: `${update.model}.${cliName(update.task)}.json`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export class AnswerPanel {
  /** @param {string} task */
  constructor(task) {
    /** @type {PagedList<Marginal>} */
    this.marginals = new PagedList('variables', 20, (one) => one.variable, marginalBars);
    /** @type {PagedList<Observation>} */
    this.choices = new PagedList('variables and states', 15, choiceText, (rows) => table([
      {title: 'Variable', cell: (row) => row.variable},
      {title: 'State', cell: (row) => row.state},
    ], rows));
    /** @type {PagedList<Ranked>} */
    this.ranks = new PagedList('differences', 10,
      (row) => differencesOf(row).map(choiceText).join('\n'), rankedTable);
    this.ranks.element.prepend(el('h2', {class: 'subtitle'}, 'The best assignments'));
    this.hint = el('p', {class: 'hint'});
    /** @type {Update | null} */
    this.last = null;
    this.downloadButton = button('Download JSON', () => this.last && download(this.last));
    const lists = [this.marginals, this.choices, this.ranks].map((list) => list.element);
    for (const part of [...lists, this.hint]) part.hidden = true;
    this.element = el('div', {},
      el('div', {class: 'title-row'}, el('h2', {}, TITLES[task] || 'Assignment'),
        this.downloadButton),
      this.hint, ...lists);
  }

  /**
   * A running update has its lists only now and then, so those of earlier ones stay.
   * @param {Update} update
   * @returns {boolean} whether there is anything to show yet
   */
  show(update) {
    const {marginals, solutions, proved_rank_count: proved = 0} = update;
    if (update.outcome !== 'OUTCOME_RUNNING') this.last = update;
    this.downloadButton.disabled = !this.last;
    /** @type {<Item>(list: PagedList<Item>, items: Item[]) => void} */
    const fill = (list, items) => {
      if (items.length) list.show(items).element.hidden = false;
    };
    fill(this.marginals, marginals);
    fill(this.choices, update.choices.length ? update.choices : byIndex(update.assignment));
    fill(this.ranks, solutions.map((solution, i) =>
      ({rank: i + 1, proved: i < proved, solution, best: solutions[0]})));
    const detailed = this.marginals.items.length + this.choices.items.length > 0;
    if (update.outcome === 'OUTCOME_SOLVED' || !detailed) {
      say(this.hint, '');
    } else {
      say(this.hint, update.task === 'TASK_MAR' ?
        'Bars are estimates. The interval marked on each is guaranteed.' :
        'The best that has been found. It is not proved optimal.');
    }
    return detailed || Boolean(this.last);
  }
}
