// Chart.js in the page's colours.

import {el} from './dom.js';

/** @type {Map<string, string>} */
const palette = new Map();

/**
 * A colour of base.css, as a function so that Chart.js looks it up again when the scheme changes.
 * @param {string} name
 */
export const colour = (name) => () => {
  if (!palette.has(name)) {
    palette.set(name, getComputedStyle(document.body).getPropertyValue(`--${name}`).trim());
  }
  return palette.get(name);
};

export function setUpCharts() {
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.animation = false;
  Chart.defaults.maintainAspectRatio = false;
  Chart.defaults.plugins.legend.display = false;
  Chart.defaults.plugins.tooltip.displayColors = false;
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
    palette.clear();
    for (const chart of Object.values(Chart.instances)) chart.update();
  });
}

/**
 * @param {object} ticks
 * @param {object} others further options of the scale
 */
export function axis(ticks, others = {}) {
  return {
    type: 'linear',
    grid: {color: colour('line'), drawBorder: false, drawTicks: false},
    ticks: {color: colour('muted'), padding: 6, maxRotation: 0, maxTicksLimit: 6, ...ticks},
    ...others,
  };
}

/**
 * A dataset whose value holds until its next point.
 * @param {string} colourName
 * @param {object} others
 */
export function steps(colourName, others = {}) {
  return {
    data: [],
    stepped: 'before',
    borderColor: colour(colourName),
    borderWidth: 2,
    pointBackgroundColor: colour(colourName),
    pointRadius: 0,
    ...others,
  };
}

/** A captioned place for one chart. */
export class Figure {
  constructor() {
    this.caption = el('figcaption');
    this.canvas = el('canvas', {role: 'img'});
    this.element = el('figure', {}, this.caption, el('div', {class: 'chart'}, this.canvas));
  }

  /** @param {string} text */
  describe(text) {
    this.caption.textContent = text;
    this.canvas.setAttribute('aria-label', text);
    return this;
  }

  /**
   * @param {'line' | 'bar'} type
   * @param {object[]} datasets
   * @param {{x: object, y: object}} scales
   * @param {object} tooltip the callbacks of its title and label
   */
  draw(type, datasets, scales, tooltip) {
    return new Chart(this.canvas, {
      type,
      data: {datasets},
      options: {
        scales,
        interaction: {mode: 'index', intersect: false},
        plugins: {tooltip: {callbacks: tooltip}},
      },
    });
  }
}
