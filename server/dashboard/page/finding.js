// The evidence on one variable: an observed state, or a likelihood.

import {el} from './dom.js';

export class Finding {
  /** @param {Variable} variable */
  constructor({name, states, state_count: stateCount}) {
    this.variable = name;
    this.states = states.length ? states : Array.from({length: stateCount}, (_, i) => String(i));
    this.choice = el('select', {'aria-label': `State of ${name}`});
    for (const state of [...this.states, 'Likelihood…']) this.choice.add(new Option(state));
    this.weights = el('input', {
      'aria-label': `Weights of the states of ${name}`,
      'placeholder': `Weights of ${this.states.slice(0, 20).join(', ')}`,
      'hidden': '',
    });
    this.choice.addEventListener('change', () => {
      this.weights.hidden = !this.soft;
    });
    this.controls = [this.choice, this.weights];
  }

  get soft() {
    return this.choice.selectedIndex === this.states.length;
  }

  /** @returns {Observation} */
  observation() {
    return {variable: this.variable, state: this.states[this.choice.selectedIndex]};
  }

  /**
   * Throws if the weights are not one number for each state.
   * @returns {Likelihood}
   */
  likelihood() {
    const weights = this.weights.value.split(/[\s,;]+/).filter(Boolean).map(Number);
    if (weights.length !== this.states.length || !weights.every(Number.isFinite)) {
      throw new Error(`The likelihood of “${this.variable}” needs ${this.states.length} numbers, ` +
        'one for each state, with commas between them and points for decimals.');
    }
    return {variable: this.variable, weights};
  }
}
