// Asks the user for a bearer token.

import {savedToken, saveToken} from './api.js';
import {byId, inputById, onSubmit, say} from './dom.js';

/** @type {(() => void)[]} */
const waiting = [];

/**
 * Resolves once a token has been entered and saved.
 * @param {string} reason
 * @returns {Promise<void>}
 */
export function askForToken(reason) {
  byId('token-form').hidden = false;
  say(byId('token-reason'), reason);
  byId('token').focus();
  return new Promise((resolve) => waiting.push(resolve));
}

export function setUpTokenForm() {
  const change = byId('change-token');
  change.hidden = !savedToken();
  change.addEventListener('click', () => {
    if (byId('token-form').hidden) askForToken('');
    else byId('token-form').hidden = true;
  });
  onSubmit(byId('token-form'), () => {
    const token = inputById('token').value.trim();
    // A browser refuses to send any other, which would look like a server that is away.
    if (!/^[ -~]+$/.test(token)) {
      say(byId('token-reason'), 'A token has only ASCII letters, digits and punctuation.');
      return;
    }
    saveToken(token);
    inputById('token').value = '';
    byId('token-form').hidden = true;
    change.hidden = false;
    for (const resolve of waiting.splice(0)) resolve();
  });
}
