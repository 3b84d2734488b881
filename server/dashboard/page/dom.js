// Builds elements. Strings only ever become text nodes, so no name can become markup.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @param {string} label
 * @param {() => void} onClick
 * @param {Record<string, string>} attributes
 */
export function button(label, onClick, attributes = {}) {
  const element = el('button', {type: 'button', ...attributes}, label);
  element.addEventListener('click', onClick);
  return element;
}

/**
 * @param {HTMLElement} form
 * @param {() => void} action
 */
export function onSubmit(form, action) {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    action();
  });
}

/**
 * Shows `text` in `element`, which is hidden if there is none. The same text again changes nothing,
 * so that a screen reader does not repeat it.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

/**
 * @param {'good' | 'warning' | 'error'} tone
 * @param {string} text
 */
export const notice = (tone, text) => el('p', {class: `notice ${tone}`}, text);

/** @typedef {[label: string, value: string, colour?: string]} Fact */

/** @param {Fact[]} facts */
export function factList(facts) {
  return el('dl', {class: 'facts'}, ...facts.map(([label, value, colour]) => el('div', {},
    el('dt', colour ? {class: `swatch ${colour}`} : {}, label), el('dd', {}, value))));
}

/**
 * @template Row
 * @typedef {{title: string, cell: (row: Row) => Child, numeric?: boolean}} Column
 */

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
export function table(columns, rows) {
  /** @type {(tag: 'th' | 'td', content: (column: Column<Row>) => Child) => Node} */
  const line = (tag, content) => el('tr', {}, ...columns.map((column) =>
    el(tag, column.numeric ? {class: 'number'} : {}, content(column))));
  return el('div', {class: 'scroller'}, el('table', {},
    el('thead', {}, line('th', (column) => column.title)),
    el('tbody', {}, ...rows.map((row) => line('td', (column) => column.cell(row))))));
}

/**
 * Gives a function that has `draw` run before the next frame, once however often it is called.
 * @param {() => void} draw
 */
export function oncePerFrame(draw) {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      draw();
    });
  };
}
