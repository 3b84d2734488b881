// The Models view: the list of models, and the facts of the chosen one.

import {call, listModels, messageOf} from './api.js';
import {showBucketErrors} from './bucket_errors.js';
import {button, byId, el, factList, inputById, notice, onSubmit, say, table} from './dom.js';
import {bytes, cliName, count, fixed} from './format.js';
import {PagedList} from './paged_list.js';

/** @param {Heuristic} heuristic */
const bytesOf = (heuristic) => Number(heuristic.table_bytes) + Number(heuristic.lookahead_bytes);

/** @param {Heuristic} heuristic */
const isTree = (heuristic) => heuristic.algorithm === 'ALGORITHM_CTE';

/** @param {Heuristic} heuristic */
function servedTasks(heuristic) {
  if (isTree(heuristic)) return 'exact answers';
  return heuristic.task === 'TASK_PR' ? 'pr, mar' : cliName(heuristic.task);
}

/** @param {Heuristic} heuristic */
const upperBound = ({log_upper: bound}) => fixed(Math.ceil(Number(bound) * 1e3 - 1e-7) / 1e3, 3);

/** @type {import('./dom.js').Column<Heuristic>[]} */
const HEURISTIC_COLUMNS = [
  {title: 'For', cell: servedTasks},
  {title: 'Algorithm', cell: (one) => isTree(one) ? 'cluster tree' : cliName(one.algorithm)},
  {title: 'i-bound', numeric: true, cell: (one) => one.exact ? 'exact' : count(one.width_used)},
  {title: 'Log upper bound', numeric: true, cell: upperBound},
  {title: 'Memory', numeric: true, cell: (one) => bytes(bytesOf(one))},
  {title: 'Uses', numeric: true, cell: (one) => count(one.use_count)},
];

/** @param {ModelDescription} description */
function describe({model, heuristics, induced_width: width, largest_domain: domain}) {
  /** @type {import('./dom.js').Fact[]} */
  const facts = [
    ['Variables', count(model.variable_count)],
    ['Factors', count(model.factor_count)],
    ['Most states', count(domain)],
    ['Induced width', count(width)],
    ['Size', bytes(model.size_bytes)],
    ['Compiled', bytes(heuristics.reduce((sum, one) => sum + bytesOf(one), 0))],
  ];
  if (model.decision_count) facts.push(['Decisions', count(model.decision_count)]);
  if (model.noisy_node_count) facts.push(['Noisy nodes', count(model.noisy_node_count)]);
  if (model.objective !== 'OBJECTIVE_UNSPECIFIED') facts.push(['Costs', cliName(model.objective)]);
  return [
    factList(facts),
    el('h3', {}, 'What is compiled'),
    heuristics.length ? table(HEURISTIC_COLUMNS, heuristics) :
      el('p', {class: 'muted'}, 'Nothing yet. Queries build tables, and later ones reuse them.'),
  ];
}

export class ModelsView {
  constructor() {
    this.chosen = '';
    // Cancels the calls about the chosen model when another is chosen.
    this.cancel = new AbortController();
    /** @type {Chart | null} */
    this.chart = null;
    /** @type {PagedList<Model>} */
    this.list = new PagedList('models', 15, (model) => model.name, (models) => table([
      {title: 'Model', cell: (model) => this.nameButton(model.name)},
      {title: 'Variables', numeric: true, cell: (model) => count(model.variable_count)},
      {title: 'Size', numeric: true, cell: (model) => bytes(model.size_bytes)},
    ], models));
    byId('model-list').append(this.list.element);
    onSubmit(byId('errors-form'), () => this.measure());
  }

  async show() {
    try {
      const models = await listModels();
      say(byId('models-error'), '');
      byId('no-models').hidden = models.length > 0;
      byId('models-content').hidden = models.length === 0;
      this.list.show(models);
      if (models.some((model) => model.name === this.chosen)) this.showFacts();
      else if (models.length) this.choose(models[0].name);
    } catch (error) {
      say(byId('models-error'), messageOf(error));
    }
  }

  /** @param {string} name */
  nameButton(name) {
    return button(name, () => this.choose(name),
      {'class': 'model-name', 'aria-current': String(name === this.chosen)});
  }

  /** @param {string} name */
  choose(name) {
    this.chosen = name;
    this.cancel.abort();
    this.cancel = new AbortController();
    for (const one of this.list.body.querySelectorAll('.model-name')) {
      one.setAttribute('aria-current', String(one.textContent === name));
    }
    this.clearErrors();
    this.fillFacts([el('p', {class: 'muted'}, 'Finding the width…')]);
    this.showFacts();
  }

  /** @param {Node[]} content */
  fillFacts(content) {
    const href = `#ask/${encodeURIComponent(this.chosen)}`;
    byId('model-facts').replaceChildren(el('div', {class: 'title-row'},
      el('h2', {}, this.chosen), el('a', {class: 'button', href}, 'Ask')), ...content);
  }

  async showFacts() {
    const {signal} = this.cancel;
    const content = await call('DescribeModel', {name: this.chosen}, signal)
      .then(describe, (error) => [notice('error', messageOf(error))]);
    if (!signal.aborted) this.fillFacts(content);
  }

  /** @param {...Node} content */
  clearErrors(...content) {
    if (this.chart) this.chart.destroy();
    this.chart = null;
    byId('bucket-errors').replaceChildren(...content);
  }

  async measure() {
    const {signal} = this.cancel;
    const ibound = inputById('errors-ibound').valueAsNumber;
    const settings = ibound ? {algorithm: 'ALGORITHM_MBE_MM', ibound} : {};
    this.clearErrors(el('p', {class: 'muted', role: 'status'}, 'Measuring…'));
    try {
      const errors = await call('GetBucketErrors',
        {model: this.chosen, task: 'TASK_MPE', settings}, signal);
      this.clearErrors();
      this.chart = showBucketErrors(byId('bucket-errors'), errors);
      this.showFacts();
    } catch (error) {
      if (!signal.aborted) this.clearErrors(notice('error', messageOf(error)));
    }
  }
}
