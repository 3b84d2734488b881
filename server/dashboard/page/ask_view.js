// The Ask view: runs the form's query, and shows its progress, its answer and its command line.

import {AnswerPanel} from './answer_panel.js';
import {call, messageOf, streamSolve} from './api.js';
import {commandFor} from './command.js';
import {byId, el, oncePerFrame, onSubmit, say} from './dom.js';
import {setUpModelDrop} from './model_drop.js';
import {QueryCard} from './query_card.js';
import {QueryForm} from './query_form.js';
import {QueryRecord} from './query_log.js';

/** @param {unknown} error */
const showError = (error) => say(byId('ask-error'), messageOf(error));

function copyCommand() {
  /** @type {Selection} */ (getSelection()).selectAllChildren(byId('command'));
  // Without TLS, a page beyond loopback has no clipboard. The selection is then ready to copy.
  if (navigator.clipboard) navigator.clipboard.writeText(byId('command').textContent || '');
}

export class AskView {
  constructor() {
    /** @type {CliOptions} */
    this.cliOptions = {};
    this.form = new QueryForm(oncePerFrame(() => this.showCommand()), showError);
    this.cancel = new AbortController();
    /** @type {QueryCard | null} */
    this.card = null;
    setUpModelDrop((name) => this.show(name));
    onSubmit(byId('ask-form'), () => this.run());
    byId('copy-command').addEventListener('click', copyCommand);
  }

  /** @param {string} [model] to select */
  async show(model) {
    if (model) say(byId('ask-error'), '');
    this.cliOptions = await call('GetCliOptions').catch(() => this.cliOptions);
    await this.form.refresh(model);
  }

  showCommand() {
    /** @type {string[]} */
    let words = [];
    try {
      words = commandFor(this.form.read(), this.form.variables, this.cliOptions);
    } catch (error) {
      // The form is not yet complete, which Run would explain.
    }
    // A span keeps a word on one line.
    byId('command').replaceChildren(
      ...words.flatMap((word) => [' ', el('span', {}, word)]).slice(1));
    byId('command-card').hidden = words.length === 0;
  }

  /** A new query takes the place of one that is still running. */
  async run() {
    if (!this.form.settle()) return;
    this.cancel.abort();
    this.cancel = new AbortController();
    const {signal} = this.cancel;
    say(byId('ask-error'), '');
    if (this.card) this.card.destroy();
    this.card = null;
    byId('answer').hidden = true;
    byId('ask-progress').hidden = false;
    byId('ask-progress').replaceChildren(el('div', {class: 'card muted'}, 'Starting…'));
    try {
      await this.form.takeSelected();
      await this.follow(this.form.read(), signal);
    } catch (error) {
      if (signal.aborted) return;
      showError(error);
      this.showBreak();
    }
  }

  /**
   * @param {Query} query
   * @param {AbortSignal} signal
   */
  async follow(query, signal) {
    const answer = new AnswerPanel(query.task);
    byId('answer').replaceChildren(answer.element);
    const refresh = oncePerFrame(() => this.card && this.card.refresh());
    await streamSolve(query, (update) => {
      if (signal.aborted) return;
      if (this.card) this.card.record.add(update);
      else this.begin(update);
      byId('answer').hidden = !answer.show(update);
      refresh();
    }, signal);
  }

  /** @param {Update} first */
  begin(first) {
    this.card = new QueryCard(new QueryRecord(first));
    this.card.refresh();
    byId('ask-progress').replaceChildren(this.card.element);
    this.card.element.scrollIntoView({block: 'nearest'});
  }

  showBreak() {
    byId('ask-progress').hidden = !this.card;
    byId('ask-error').scrollIntoView({block: 'nearest'});
    if (!this.card) return;
    this.card.record.lose();
    this.card.refresh();
  }
}
