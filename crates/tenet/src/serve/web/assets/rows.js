// The reviews of a list: which are selected, and which the keys act on.

import { all, one } from "./dom.js";

export const rows = () => all("li[data-review]");
/** @param {HTMLElement} row */
export const boxOf = (row) => /** @type {HTMLInputElement} */ (one("input", row));
export const ticked = () => rows().filter((row) => boxOf(row).checked);
export const current = () => one("li.current");
export const currentPlace = () => rows().findIndex((row) => row.matches(".current"));

export function countSelected() {
  const count = ticked().length;
  one("#selected")?.replaceChildren(count ? `${count} selected` : "Select all");
  const box = /** @type {HTMLInputElement | undefined} */ (one("#all"));
  if (box) box.checked = count > 0 && count === rows().length;
}

/** @param {boolean} isTicked */
export function selectAll(isTicked) {
  for (const row of rows()) boxOf(row).checked = isTicked;
  countSelected();
}

/** @param {HTMLElement | undefined} row */
export function point(row) {
  if (!row) return;
  current()?.classList.remove("current");
  row.classList.add("current");
}

/** @param {number} step */
export function move(step) {
  const row = rows()[Math.max(0, currentPlace() + step)];
  point(row);
  row?.focus();
}
