// A searchable list that shows one page at a time, so that its length costs the browser nothing.

import {button, el} from './dom.js';
import {count} from './format.js';

/** @template Item */
export class PagedList {
  /**
   * @param {string} noun the items, in the plural
   * @param {number} pageSize
   * @param {(item: Item) => string} textOf what a search looks through
   * @param {(items: Item[]) => Node} render
   */
  constructor(noun, pageSize, textOf, render) {
    this.noun = noun;
    this.pageSize = pageSize;
    this.textOf = textOf;
    this.render = render;
    /** @type {Item[]} */
    this.items = [];
    this.page = 0;
    const label = `Search ${noun}`;
    this.search = el('input', {'type': 'search', 'placeholder': label, 'aria-label': label});
    this.search.addEventListener('input', () => this.turnTo(0));
    this.search.addEventListener('keydown', (event) => {
      if (event.key === 'Enter') event.preventDefault(); // it would submit a form around the list
    });
    this.body = el('div');
    this.position = el('span', {class: 'hint', role: 'status'});
    this.previous = button('Previous', () => this.turnTo(this.page - 1));
    this.next = button('Next', () => this.turnTo(this.page + 1));
    this.pager = el('div', {class: 'pager'}, this.position, this.previous, this.next);
    this.element = el('div', {}, this.search, this.body, this.pager);
  }

  /** @param {Item[]} items take the place of the old ones, under the same search and page */
  show(items) {
    this.items = items;
    this.turnTo(this.page);
    return this;
  }

  /** @param {number} page */
  turnTo(page) {
    const wanted = this.search.value.trim().toLowerCase();
    const found = wanted ?
      this.items.filter((item) => this.textOf(item).toLowerCase().includes(wanted)) : this.items;
    const lastPage = Math.max(0, Math.ceil(found.length / this.pageSize) - 1);
    this.page = Math.max(0, Math.min(page, lastPage));
    const first = this.page * this.pageSize;
    const shown = found.slice(first, first + this.pageSize);
    this.body.replaceChildren(shown.length ?
      this.render(shown) : el('p', {class: 'muted'}, `No ${this.noun} match.`));
    this.pager.hidden = lastPage === 0;
    this.position.textContent =
      `${count(first + 1)}–${count(first + shown.length)} of ${count(found.length)}`;
    // Unlike `disabled`, this lets a button keep the keyboard's focus.
    this.previous.setAttribute('aria-disabled', String(this.page === 0));
    this.next.setAttribute('aria-disabled', String(this.page === lastPage));
  }
}
