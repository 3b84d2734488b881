// Starts the page, and shows the view that the address names: #queries, #ask, #ask/MODEL, ...

import {AskView} from './ask_view.js';
import {setUpCharts} from './charts.js';
import {byId} from './dom.js';
import {keepLinked} from './link.js';
import {ModelsView} from './models_view.js';
import {QueriesView} from './queries_view.js';
import {ServerView} from './server_view.js';
import {setUpTokenForm} from './token_form.js';

setUpCharts();
setUpTokenForm();
const queries = new QueriesView();
const server = new ServerView();
/** @type {Map<string, {show: (subject?: string) => unknown}>} */
const views = new Map(Object.entries(
  {queries, ask: new AskView(), models: new ModelsView(), server}));

/** Which run of the server the views show, and with how many models. Empty until it answers. */
let shown = '';

function route() {
  const [name, subject] = location.hash.slice(1).split('/');
  const current = views.has(name) ? name : 'queries';
  // The subject is dropped from the address, or each refresh would select that model again.
  if (subject && shown) history.replaceState(null, '', `#${current}`);
  for (const link of document.querySelectorAll('nav a')) {
    if (link.getAttribute('href') !== `#${current}`) link.removeAttribute('aria-current');
    else link.setAttribute('aria-current', 'page');
  }
  for (const [other, view] of views) {
    byId(`${other}-view`).hidden = other !== current || !shown;
    if (other === current && shown) view.show(subject && decodeURIComponent(subject));
  }
}

addEventListener('hashchange', route);
route();
keepLinked({
  onUpdate: (update) => queries.onUpdate(update),
  onBreak: () => queries.onBreak(),
  onStatus(status) {
    server.onStatus(status);
    const state = `${status.instance_id} ${status.model_count}`;
    if (state === shown) return;
    shown = state;
    route();
  },
});
