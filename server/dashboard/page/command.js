// A query as the words of a command line for a POSIX shell.

import {cliName} from './format.js';

/** @param {string} word */
function quoted(word) {
  return /^[\w.,:/@+-][\w.,:/@+=-]*$/.test(word) ? word : `'${word.replace(/'/g, '\'\\\'\'')}'`;
}

/**
 * @param {Query} query
 * @param {Variable[]} variables of its model
 * @param {CliOptions} serverOptions
 */
export function commandFor(query, variables, serverOptions) {
  // The CLI splits its options at these characters, so a name that has one goes by its index.
  /** @param {string} name */
  const nameOf = (name) =>
    /[,=[]/.test(name) ? String(variables.findIndex((one) => one.name === name)) : name;
  // A server that listens on all its interfaces is reached as the page was.
  const server = (serverOptions['--server'] || '')
    .replace(/^(0\.0\.0\.0|\[::\])(?=:)/, location.hostname);
  const options = [
    ...Object.entries({...serverOptions, '--server': server}).sort(),
    ...query.observations.map(({variable, state}) => ['--observe', `${nameOf(variable)}=${state}`]),
    ...query.likelihoods.map(({variable, weights}) =>
      ['--likelihood', `${nameOf(variable)}=${weights.join(',')}`]),
    ['--variables', query.variables.map(nameOf).join(',')],
    ['--top', String(query.top || '')],
    ['--time', query.limits.time ? String(parseFloat(query.limits.time)) : ''],
    ['--gap', String(query.limits.gap_nats || '')],
  ].filter(([, value]) => value)
    .flatMap(([name, value]) => value.startsWith('-') ? [`${name}=${value}`] : [name, value]);
  const words = query.model.startsWith('-') ?
    [...options, '--', query.model] : [query.model, ...options];
  return ['bracket', cliName(query.task), ...words].map(quoted);
}
