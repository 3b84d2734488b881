// What an update says of its query's progress, in the units that suit its task.

import {brief, decimalsFor, fixed} from './format.js';

/**
 * @typedef {object} Bounds
 * @property {string} quantity what is bounded
 * @property {[string, string]} names of the bound that is proved, and of the one that is reached
 * @property {[number, number]} values in that order; not finite while unknown
 * @property {[string, string]} texts
 * @property {boolean} known whether either is finite, which those of a batch never are
 * @property {number} gap
 * @property {number} decimals enough to tell the bounds apart
 * @property {string} unit of the gap
 */

/** @type {Record<string, string>} */
const QUANTITIES = {
  TASK_MPE: 'log weight',
  TASK_MMAP: 'log weight',
  TASK_PR: 'log Z',
  TASK_MAR: 'log Z',
  TASK_MEU: 'expected utility',
};

/**
 * The distance between two exact decimals, which doubles may be too coarse to find.
 * @param {string[]} texts
 */
function decimalDistance(texts) {
  const parts = texts.map((text) => `${text}.`.split('.'));
  const decimals = Math.max(...parts.map((part) => part[1].length));
  const [a, b] = parts.map((part) => BigInt(part[0] + part[1].padEnd(decimals, '0')));
  return Math.abs(Number(a - b)) / 10 ** decimals;
}

/** @param {string} [cost] an exact decimal, whose digits all stay */
const costText = (cost) => cost === undefined ? 'none yet' :
  cost.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en-US')).replace('-', '−');

/**
 * @param {Update} update
 * @returns {Bounds}
 */
function costBounds({cost_bound: bound, cost}) {
  return {
    quantity: 'cost',
    names: ['Bound on the cost', 'Best cost found'],
    values: [Number(bound), Number(cost)],
    texts: [costText(bound), costText(cost)],
    known: true,
    gap: bound && cost ? decimalDistance([bound, cost]) : Infinity,
    decimals: 0,
    unit: '',
  };
}

/**
 * @param {Update} update
 * @param {boolean} inCosts whether its query is known to be on a cost network
 * @returns {Bounds}
 */
export function boundsOf(update, inCosts = Boolean(update.cost || update.cost_bound)) {
  if (inCosts) return costBounds(update);
  const utility = update.task === 'TASK_MEU';
  const {utility_upper = Infinity, utility_lower = -Infinity} = update;
  const upper = Number(utility ? utility_upper : update.log_upper);
  const lower = Number(utility ? utility_lower : update.log_lower);
  const solved = update.outcome === 'OUTCOME_SOLVED';
  const gap = solved || upper <= lower ? 0 : upper - lower;
  const decimals = gap === 0 ? 6 : Math.max(2, decimalsFor(gap, 2));
  // Rounded outwards, so that what is shown is guaranteed too.
  /** @type {(value: number, round: (x: number) => number) => string} */
  const text = (value, round) =>
    fixed(gap === 0 ? value : round(value * 10 ** decimals) / 10 ** decimals, decimals);
  return {
    quantity: QUANTITIES[update.task],
    names: ['Upper bound', 'Lower bound'],
    values: [upper, lower],
    texts: [text(upper, Math.ceil), text(lower, Math.floor)],
    known: Number.isFinite(upper) || Number.isFinite(lower),
    gap,
    decimals,
    unit: utility ? '' : 'nats',
  };
}

/** @param {Bounds} bounds */
export function gapText({gap, unit}) {
  return gap > 0 && gap < Infinity ? `${brief(gap)} ${unit}`.trim() : brief(gap);
}

/** @type {Record<string, [label: string, tone: string]>} */
const ENDINGS = {
  OUTCOME_RUNNING: ['Running', 'active'],
  OUTCOME_SOLVED: ['Solved', 'good'],
  OUTCOME_IMPOSSIBLE: ['Impossible', 'warning'],
  OUTCOME_FAILED: ['Failed', 'error'],
  STOP_REASON_TIME: ['Out of time', ''],
  STOP_REASON_GAP: ['Gap reached', 'good'],
  STOP_REASON_MEMORY: ['Out of memory', 'warning'],
  STOP_REASON_CANCELLED: ['Stopped', ''],
  STOP_REASON_FINISHED: ['Finished', ''],
};

/** @param {Update} update */
export const outcomeOf = (update) => ENDINGS[update.outcome] || ENDINGS[update.stop_reason];
