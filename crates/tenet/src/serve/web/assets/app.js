// The server writes the pages. This only says what each event of the browser does.

import { one } from "./dom.js";
import { send, submit } from "./forms.js";
import { hangUp, listen, showTimes } from "./live.js";
import { boxOf, countSelected, current, move, point, rows, selectAll, ticked } from "./rows.js";
import { askVerdict, giveVerdict } from "./verdicts.js";

const root = document.documentElement;

/** The verdicts, by key. @type {Record<string, string>} */
const VERDICTS = { a: "approve", r: "reject", s: "revise" };

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.dataset.route && !form.dataset.verdict) return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  if (form.dataset.verdict) giveVerdict(form);
  else submit(form, event.submitter);
});

document.addEventListener("input", (event) => {
  const field = /** @type {HTMLInputElement} */ (event.target);
  if (field.form) {
    delete field.form.dataset.request;
    field.form.dataset.edited = "true";
  }
  if (field.id === "all") selectAll(field.checked);
  else countSelected();
});

document.addEventListener("click", async (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const button = target.closest("button");
  point(rows().find((row) => row.contains(target)));
  if (button?.dataset.verdict) askVerdict(button.dataset.verdict);
  else if (button?.hasAttribute("data-close")) button.closest("dialog")?.close();
  else if (button?.id === "show-keys") /** @type {HTMLDialogElement} */ (one("#keys")).showModal();
  else if (button?.id === "theme") {
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    localStorage.setItem("theme", root.dataset.theme);
  } else if (button?.id === "sign-out") {
    hangUp();
    await send(button, "/api/v1/logout", {});
    location.assign("/");
  }
});

document.addEventListener("keydown", (event) => {
  const [target, key] = [/** @type {HTMLElement} */ (event.target), event.key];
  if (
    key === "Enter" &&
    !event.shiftKey &&
    !event.isComposing &&
    target.matches("dialog[open] textarea, [data-submits]")
  ) {
    event.preventDefault();
    if (!event.repeat) target.closest("form")?.requestSubmit();
  }
  // The focus stays in a dialog for a moment after it has closed.
  const isTyping =
    target.matches("textarea, select, input:not([type=checkbox])") && !target.closest("dialog");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || one("dialog[open]")) return;
  const row = current();
  if (VERDICTS[key]) askVerdict(VERDICTS[key]);
  else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else if (key === "x" && row) boxOf(row).click();
  else if (key === "X") selectAll(ticked().length < rows().length);
  else if (row && (key === "o" || (key === "Enter" && target === row)))
    one("a.title", row)?.click();
  else if (key === "?") one("#show-keys")?.click();
  else return;
  event.preventDefault();
});

document.addEventListener("visibilitychange", listen);
window.addEventListener("pagehide", hangUp);
window.addEventListener("pageshow", listen);
document.addEventListener("DOMContentLoaded", () => {
  showTimes();
  setInterval(showTimes, 30000);
  const [nav, here] = [one("#nav"), one("#nav [aria-current]")];
  if (nav && here) nav.scrollLeft = here.offsetLeft - (nav.clientWidth - here.clientWidth) / 2;
});
