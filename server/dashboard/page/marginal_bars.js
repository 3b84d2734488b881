// Marginals as bars, with their guaranteed intervals.

import {el} from './dom.js';
import {count, fixed} from './format.js';

const MOST_STATES = 12;
/** An interval narrower than this does not show in four decimals. */
const NARROW = 5e-5;

/** @param {number} share */
const percent = (share) => `${100 * share}%`;

/** @param {number} p */
const probability = (p) => p > 0 && p < 1e-4 ? p.toExponential(1) : fixed(p, 4);

/** @type {(marginal: Marginal, state: number) => string} */
const stateName = ({states}, state) => states.length ? states[state] : `state ${state}`;

/**
 * @param {Marginal} marginal
 * @param {number} state
 */
function stateRow(marginal, state) {
  const [lower, upper] = [marginal.lower[state], marginal.upper[state]];
  const fill = el('div', {class: 'estimate'});
  fill.style.width = percent(marginal.estimate[state]);
  const bar = el('div', {class: 'bar'}, fill);
  const row = el('div', {class: 'state'}, el('span', {}, stateName(marginal, state)),
    bar, el('span', {class: 'number'}, probability(marginal.estimate[state])));
  if (upper - lower < NARROW) return row;
  const interval = el('div', {class: 'interval'});
  interval.style.left = percent(lower);
  interval.style.width = percent(upper - lower);
  bar.append(interval);
  const ends = [Math.floor(lower * 1e4), Math.ceil(upper * 1e4)].map((end) => fixed(end / 1e4, 4));
  row.append(el('span', {class: 'hint'}, ends.join(' to ')));
  return row;
}

/** @param {Marginal} marginal */
function marginalBlock(marginal) {
  const {estimate} = marginal;
  const states = [...estimate.keys()].sort((a, b) => estimate[b] - estimate[a])
    .slice(0, MOST_STATES).sort((a, b) => a - b);
  const title = marginal.states.length ? marginal.variable : `Variable ${marginal.variable}`;
  const block = el('div', {class: 'marginal'}, el('h3', {}, title),
    ...states.map((state) => stateRow(marginal, state)));
  const rest = estimate.length - states.length;
  if (rest) block.append(el('p', {class: 'hint'}, `${count(rest)} less likely: see the download`));
  return block;
}

/** @param {Marginal[]} marginals */
export const marginalBars = (marginals) =>
  el('div', {class: 'marginals'}, ...marginals.map(marginalBlock));
