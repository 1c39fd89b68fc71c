// Finding and making elements.

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement[]} */
export const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
/** @param {string} selector @param {ParentNode} within @returns {HTMLElement | undefined} */
export const one = (selector, within = document) => all(selector, within)[0];

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @type {number | undefined} */
let toastTimer;

/** @param {string} text */
export function toast(text) {
  one("#toast")?.replaceChildren(make("p", "words", text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => one("#toast")?.replaceChildren(), 4000 + 40 * text.length);
}
