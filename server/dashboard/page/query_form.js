// The Ask view's form, from which a query is read.

import {listModels, listVariables} from './api.js';
import {byId, el, inputById} from './dom.js';
import {Finding} from './finding.js';
import {cliName, TASKS} from './format.js';
import {VariablePicker} from './variable_picker.js';

/** @param {string} id of a number field */
const numberIn = (id) => inputById(id).value === '' ? undefined : inputById(id).valueAsNumber;

/** @type {(a: Model, b?: Model) => boolean} */
const sameModel = (a, b) => b !== undefined && a.name === b.name && a.digest === b.digest;

export class QueryForm {
  /**
   * @param {() => void} onChange
   * @param {(error: unknown) => void} onError
   */
  constructor(onChange, onError) {
    this.onChange = onChange;
    this.onError = onError;
    /** @type {Model[]} */
    this.models = [];
    /** @type {Model | undefined} The one whose variables the pickers have. */
    this.model = undefined;
    /** @type {Variable[]} */
    this.variables = [];
    this.select = /** @type {HTMLSelectElement} */ (byId('ask-model'));
    this.radios = [...TASKS].map(([task, title]) => {
      const radio = el('input', {type: 'radio', name: 'task', value: task});
      byId('tasks').append(el('label', {}, radio, title, el('code', {}, cliName(task))));
      return radio;
    });
    this.radios[0].checked = true;
    this.wanted = new VariablePicker(byId('wanted'), 'Variable', () => ({controls: []}), onChange);
    this.evidence = new VariablePicker(byId('evidence'), 'Observed variable',
      (variable) => new Finding(variable), onChange);
    this.select.addEventListener('change', () => this.takeSelected().catch(onError));
    byId('ask-form').addEventListener('input', () => this.fitTask());
    this.fitTask();
  }

  get task() {
    return (this.radios.find((radio) => radio.checked) || this.radios[0]).value;
  }

  /** @param {string} [name] of the model to select, if the server has it */
  async refresh(name) {
    try {
      this.models = await listModels();
      const wanted = name || this.select.value;
      this.select.replaceChildren(...this.models.map((model) =>
        new Option(model.name, model.name, false, model.name === wanted)));
      this.select.hidden = this.models.length === 0;
      await this.takeSelected();
    } catch (error) {
      this.onError(error);
    }
  }

  /** The evidence stays as long as the model does, even while a restarted server lacks it. */
  async takeSelected() {
    const model = this.models[this.select.selectedIndex];
    if (model && !sameModel(model, this.model)) {
      const variables = await listVariables(model.name);
      // Meanwhile the user may have chosen another, or another call may have taken this one.
      if (model.name !== this.select.value || sameModel(model, this.model)) return;
      this.model = model;
      this.variables = variables;
      this.wanted.reset(variables);
      this.evidence.reset(variables);
      this.offerTasks(model);
    }
    this.fitTask();
  }

  /** @param {Model} model */
  offerTasks(model) {
    const diagram = model.decision_count > 0;
    let task = this.task === 'TASK_MEU' ? 'TASK_MAR' : this.task;
    if (model.objective !== 'OBJECTIVE_UNSPECIFIED') task = 'TASK_MPE';
    if (diagram) task = 'TASK_MEU';
    for (const radio of this.radios) {
      radio.disabled = radio.value === 'TASK_MEU' && !diagram;
      radio.checked = radio.value === task;
    }
  }

  fitTask() {
    byId('wanted-field').hidden = !['TASK_MAR', 'TASK_MMAP'].includes(this.task);
    byId('wanted-legend').textContent =
      this.task === 'TASK_MAR' ? 'Only these variables (optional)' : 'Variables to maximise';
    byId('top-field').hidden = this.task !== 'TASK_MPE';
    this.onChange();
  }

  /** Adds any names that are typed but not yet added. False if one is unknown. */
  settle() {
    return this.evidence.addTyped() && (byId('wanted-field').hidden || this.wanted.addTyped());
  }

  /**
   * Throws an Error that says what is amiss, if anything is.
   * @returns {Query}
   */
  read() {
    if (!this.select.value) throw new Error('Load a model first.');
    const findings = [...this.evidence.picked.values()];
    const seconds = numberIn('ask-time');
    return {
      model: this.select.value,
      task: this.task,
      variables: byId('wanted-field').hidden ? [] : [...this.wanted.picked.keys()],
      observations: findings.filter((one) => !one.soft).map((one) => one.observation()),
      likelihoods: findings.filter((one) => one.soft).map((one) => one.likelihood()),
      limits: {
        time: seconds === undefined ? undefined : `${seconds.toFixed(6)}s`,
        gap_nats: numberIn('ask-gap'),
      },
      top: byId('top-field').hidden ? undefined : numberIn('ask-top'),
    };
  }
}
