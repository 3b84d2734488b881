// A list of a model's variables, which the user adds to by name.

import {button, el, notice, say} from './dom.js';

const MOST_SUGGESTIONS = 50;

/** @template {{controls: Node[]}} Entry what the list keeps for each variable */
export class VariablePicker {
  /**
   * @param {HTMLElement} host
   * @param {string} label
   * @param {(variable: Variable) => Entry} makeEntry
   * @param {() => void} onChange
   */
  constructor(host, label, makeEntry, onChange) {
    this.makeEntry = makeEntry;
    this.onChange = onChange;
    /** @type {Variable[]} */
    this.variables = [];
    /** @type {Map<string, Entry>} By name, in the order that they were added. */
    this.picked = new Map();
    this.suggestions = el('datalist', {id: `${host.id}-names`});
    this.input = el('input', {
      'list': this.suggestions.id, 'placeholder': label, 'aria-label': label, 'autocomplete': 'off',
    });
    this.list = el('ul', {class: 'picked'});
    this.error = notice('error', '');
    this.error.setAttribute('role', 'alert');
    this.input.addEventListener('input', () => this.suggest());
    this.input.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter') return;
      event.preventDefault();
      this.addTyped();
    });
    host.append(el('div', {class: 'row'}, this.input, button('Add', () => this.addTyped())),
      this.suggestions, this.error, this.list);
    this.reset([]);
  }

  /** @param {Variable[]} variables */
  reset(variables) {
    this.variables = variables;
    this.picked.clear();
    this.list.replaceChildren();
    this.input.value = '';
    this.suggest();
  }

  suggest() {
    say(this.error, '');
    const typed = this.input.value.trim().toLowerCase();
    const fitting = this.variables.filter(({name}) =>
      !this.picked.has(name) && name.toLowerCase().includes(typed));
    this.suggestions.replaceChildren(
      ...fitting.slice(0, MOST_SUGGESTIONS).map(({name}) => el('option', {value: name})));
  }

  /** @returns {boolean} false if the field holds something that is no variable's name */
  addTyped() {
    const typed = this.input.value;
    if (!typed.trim()) return true;
    /** @param {string} name */
    const loosely = (name) => name.replace(/[\r\n]/g, '').trim().toLowerCase();
    const near = this.variables.filter(({name}) => loosely(name) === loosely(typed));
    const variable = near.length === 1 ? near[0] : near.find(({name}) => name === typed);
    if (!variable) {
      say(this.error, near.length ? `Several variables fit “${typed}”; mind the letter case.` :
        `The model has no variable “${typed}”.`);
      return false;
    }
    if (!this.picked.has(variable.name)) this.add(variable);
    this.input.value = '';
    this.suggest();
    this.onChange();
    return true;
  }

  /** @param {Variable} variable */
  add(variable) {
    const entry = this.makeEntry(variable);
    const row = el('li', {}, el('span', {}, variable.name), ...entry.controls);
    row.append(button('✕', () => {
      this.picked.delete(variable.name);
      row.remove();
      this.input.focus();
      this.suggest();
      this.onChange();
    }, {'class': 'quiet', 'aria-label': `Remove ${variable.name}`}));
    this.picked.set(variable.name, entry);
    this.list.append(row);
  }
}
