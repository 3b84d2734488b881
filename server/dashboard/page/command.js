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
  // One option could not tell the names `a` and `b` from the name `a,b`.
  const lists = variables.some(({name}) => name.includes(',')) ?
    query.variables : [query.variables.join(',')];
  // A server that listens on all its interfaces is reached as the page was.
  const server = (serverOptions['--server'] || '')
    .replace(/^(0\.0\.0\.0|\[::\])(?=:)/, location.hostname);
  const options = [
    ...Object.entries({...serverOptions, '--server': server}).sort(),
    ...query.observations.map(({variable, state}) => ['--observe', `${variable}=${state}`]),
    ...query.likelihoods.map(({variable, weights}) =>
      ['--likelihood', `${variable}=${weights.join(',')}`]),
    ...lists.map((list) => ['--variables', list]),
    ['--top', String(query.top || '')],
    ['--time', query.limits.time ? String(parseFloat(query.limits.time)) : ''],
    ['--gap', String(query.limits.gap_nats || '')],
  ].filter(([, value]) => value)
    .flatMap(([name, value]) => value.startsWith('-') ? [`${name}=${value}`] : [name, value]);
  const words = query.model.startsWith('-') ?
    [...options, '--', query.model] : [query.model, ...options];
  return ['bracket', cliName(query.task), ...words].map(quoted);
}
