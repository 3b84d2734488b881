// Keeps the page in touch with the server: its status each second, and the stream of updates.

import {call, codeOf, messageOf, savedToken, watch} from './api.js';
import {byId, say} from './dom.js';
import {askForToken} from './token_form.js';

const POLL_MS = 1000;
const PATIENCE_MS = 5000;

/**
 * @typedef {object} Listeners
 * @property {(status: ServerStatus) => void} onStatus
 * @property {(update: Update) => void} onUpdate
 * @property {() => void} onBreak the stream has ended; the next one repeats the histories
 */

/**
 * @param {string} label
 * @param {string} tone
 * @param {string} explanation
 */
function showState(label, tone, explanation = '') {
  say(byId('link-state'), label);
  byId('link-state').className = `badge ${tone}`;
  say(byId('link-notice'), explanation);
}

/** @param {Listeners} listeners */
export async function keepLinked({onStatus, onUpdate, onBreak}) {
  /** @type {AbortController | null} */
  let stream = null;
  const closeStream = () => stream && stream.abort();

  async function openStream() {
    stream = new AbortController();
    const {signal} = stream;
    try {
      await watch(() => showState('Live', 'good'), onUpdate, signal);
    } catch (error) {
      if (!signal.aborted) showBreak(error);
    }
    stream = null;
    onBreak();
  }

  /** @param {unknown} error */
  function showBreak(error) {
    if (['', 'UNREACHABLE'].includes(codeOf(error))) {
      showState('Offline', 'error', 'The server is not answering. Reconnecting…');
    } else {
      showState('Not live', 'warning', `No live updates: ${messageOf(error)}. Reconnecting…`);
    }
  }

  async function poll() {
    const patience = new AbortController();
    setTimeout(() => patience.abort(), PATIENCE_MS);
    try {
      onStatus(await call('GetStatus', {}, patience.signal));
      if (!stream && !document.hidden) openStream();
    } catch (error) {
      closeStream();
      if (codeOf(error) !== 'UNAUTHENTICATED') return showBreak(error);
      showState('Locked', 'warning');
      await askForToken(savedToken() ? 'The server did not accept that token.' : '');
      await poll();
    }
  }

  // A browser opens only six connections to a server, so a hidden tab gives its stream up.
  document.addEventListener('visibilitychange', () => {
    if (document.hidden) closeStream();
    else if (!stream) openStream();
  });
  for (;;) {
    await poll();
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
