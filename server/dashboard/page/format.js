// Numbers and names as people read them.

/** The tasks, in the order that they are offered. */
export const TASKS = new Map([
  ['TASK_MAR', 'Marginals'],
  ['TASK_MPE', 'Most probable explanation'],
  ['TASK_PR', 'Probability of evidence, or Z'],
  ['TASK_MMAP', 'Marginal MAP'],
  ['TASK_MEU', 'Best decisions'],
]);

/**
 * The CLI's name for a value of an enum: mbe-mm for ALGORITHM_MBE_MM.
 * @param {string} value
 */
export const cliName = (value) => value.split('_').slice(1).join('-').toLowerCase();

/** @type {Intl.NumberFormat[]} */
const formats = [];

/**
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
  if (!Number.isFinite(value)) return value > 0 ? '+∞' : '−∞';
  if (Math.abs(value) >= 1e21) return value.toExponential(6).replace('-', '−');
  formats[decimals] = formats[decimals] || new Intl.NumberFormat('en-US',
    {minimumFractionDigits: decimals, maximumFractionDigits: decimals});
  return formats[decimals].format(value).replace(/^-(?=[0.]*$)/, '').replace('-', '−');
}

/**
 * How many decimals show a difference of `step`, and `spare` more.
 * @param {number} step
 * @param {number} spare
 */
export function decimalsFor(step, spare = 0) {
  return Math.min(12, Math.max(0, Math.ceil(-Math.log10(step) - 1e-3) + spare));
}

/** @param {number | string} value */
export const count = (value) => fixed(Number(value), 0);

/**
 * A quantity that is not negative, to three digits.
 * @param {number} value
 */
export function brief(value) {
  if (value === Infinity) return '∞';
  if (value > 0 && value < 1e-4 || value >= 1e9) return value.toExponential(1).replace('.0', '');
  return value >= 1000 ? count(value) : String(Number(value.toPrecision(3)));
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 1e-3) return `${brief(seconds * 1e6)} µs`;
  if (seconds < 1) return `${brief(seconds * 1000)} ms`;
  if (seconds < 120) return `${fixed(seconds, 1)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

/** @param {number | string} value */
export function bytes(value) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, Number(value))) / 10));
  return `${brief(Number(value) / 1024 ** power)} ${units[power]}`;
}
