// The server writes the pages. This sends their forms to the API, takes verdicts from the keyboard,
// and fetches the page again when the record moves.

/** @typedef {{ code: string, message: string, hint: string }} Failure */
/** @typedef {{ status: string, unsigned: string[] }} Decided */
/** @typedef {{ summary: string }} Motion */
/**
 * @typedef {{ error?: Failure, reviews?: Decided[], motions?: Motion[], diff?: string }
 *   & Record<string, unknown>} Answer
 */
/** @typedef {Record<string, string | boolean | string[]>} Arguments */

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

/** The verdicts, by key. @type {Record<string, string>} */
const VERDICTS = { a: "approve", r: "reject", s: "revise" };
/** @type {Record<string, string>} */
const VERBS = { approve: "Approve", reject: "Reject", revise: "Send back" };
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
/** @param {string} selector @param {ParentNode} within @returns {HTMLElement | undefined} */
const one = (selector, within = document) => all(selector, within)[0];

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @type {number | undefined} */
let toastTimer;

/** @param {string} text */
function toast(text) {
  one("#toast")?.replaceChildren(make("p", "words", text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => one("#toast")?.replaceChildren(), 4000 + 40 * text.length);
}

/** @param {HTMLElement} form @param {Failure} error */
function showFailure(form, error) {
  const outcome = one(".outcome", form);
  const said = [make("p", "words", make("strong", "", error.message)), make("p", "words", error.hint)];
  if (outcome) outcome.replaceChildren(make("div", "note bad", ...said));
  else toast(`${error.message}. ${error.hint}`);
}

/**
 * A form keeps its request's id until it is edited, so sending it twice is one act.
 * @param {HTMLElement} form @param {string} route @param {Arguments} body @returns {Promise<Answer>}
 */
async function send(form, route, body) {
  const { api = "", proof = "", record } = document.body.dataset;
  form.dataset.request ??= crypto.randomUUID();
  /** @type {Record<string, string>} */
  const headers = { "x-csrf-token": proof, "idempotency-key": `${form.dataset.request}:${route}` };
  const isOwn = !route.startsWith("/");
  if (record && isOwn) headers["tenet-record"] = record;
  form.setAttribute("aria-busy", "true");
  try {
    const options = { method: "POST", headers, body: JSON.stringify(body) };
    return await (await fetch(isOwn ? api + route : route, options)).json();
  } catch {
    return { error: { code: "network", message: "The server did not answer", hint: "Send it again. It will count once." } };
  } finally {
    form.removeAttribute("aria-busy");
  }
}

/** @param {HTMLFormElement} form @returns {Arguments} */
function argumentsOf(form) {
  /** @type {Arguments} */
  const body = {};
  for (const field of /** @type {HTMLInputElement[]} */ (all("[name]", form))) {
    const { name, value, dataset } = field;
    if (field.type === "checkbox") body[name] = field.checked;
    else if (dataset.prefix) body[name] = [.../** @type {string[]} */ (body[name] ?? []), dataset.prefix + value];
    else if (value.trim()) body[name] = value;
  }
  return body;
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function submit(form, button) {
  const { route = "", then, done, shows, preview } = { ...form.dataset, ...button?.dataset };
  const isPreview = preview !== undefined;
  const answer = await send(form, route, { ...argumentsOf(form), ...(isPreview ? { dry_run: true } : {}) });
  if (answer.error) return showFailure(form, answer.error);
  if (isPreview) return showPreview(form, answer);
  delete form.dataset.request;
  form.reset();
  one(".outcome", form)?.replaceChildren();
  const field = then?.match(/\{(\w+)\}/)?.[1] ?? "";
  if (then && answer[field]) return location.assign(then.replace(`{${field}}`, String(answer[field])));
  if (shows) {
    const shown = make("code", "words", String(answer[shows]));
    one(".outcome", form)?.append(make("div", "note", make("p", "", done ?? ""), shown));
  } else toast(done ?? "There was nothing to change.");
  await refresh();
}

/** @param {HTMLElement} form @param {Answer} answer */
function showPreview(form, { motions = [], diff = "" }) {
  const lines = diff.split("\n").filter(Boolean).map((line) => {
    const kind = { "+": "add", "-": "del" }[line.charAt(0)] ?? "";
    return make("div", `line ${kind}`, make("code", "", line));
  });
  const said = motions.map((motion) => make("li", "", motion.summary));
  one(".outcome", form)?.replaceChildren(
    make("p", "", said.length ? "It would ask the board to:" : "It would change nothing."),
    make("ul", "", ...said),
    ...(lines.length ? [make("figure", "code", make("div", "lines", ...lines))] : []),
  );
}

// Verdicts

const rows = () => all("li[data-review]");
/** @param {HTMLElement} row */
const boxOf = (row) => /** @type {HTMLInputElement} */ (one("input", row));
const ticked = () => rows().filter((row) => boxOf(row).checked);
const current = () => one("li.current");

function countSelected() {
  const count = ticked().length;
  one("#selected")?.replaceChildren(count ? `${count} selected` : "Select all");
  const box = /** @type {HTMLInputElement | undefined} */ (one("#all"));
  if (box) box.checked = count > 0 && count === rows().length;
}

/** @param {boolean} isTicked */
function selectAll(isTicked) {
  for (const row of rows()) boxOf(row).checked = isTicked;
  countSelected();
}

/** @param {HTMLElement | undefined} row */
function point(row) {
  if (!row) return;
  current()?.classList.remove("current");
  row.classList.add("current");
}

/** @param {number} step */
function move(step) {
  const at = rows().findIndex((row) => row === current());
  const row = rows()[Math.max(0, at + step)];
  point(row);
  row?.focus();
}

/**
 * The reviews are fixed when the dialog opens, so an update cannot change what is decided.
 * @param {string} verdict
 */
function askVerdict(verdict) {
  const dialog = /** @type {HTMLDialogElement} */ (one("#verdict"));
  const form = /** @type {HTMLFormElement} */ (one("form", dialog));
  if (!one(`[data-verdict="${verdict}"]`)) return;
  const chosen = ticked().length ? ticked() : all("#subject[data-review], li.current");
  if (!chosen.length) return toast("Select a review first.");
  const what = chosen.length === 1 ? "this" : `these ${chosen.length}`;
  one("h2", dialog)?.replaceChildren(`${VERBS[verdict]} ${what}?`);
  one(".asked", dialog)?.replaceChildren(...chosen.map((it) => make("li", "", it.dataset.title ?? "")));
  one(".outcome", dialog)?.replaceChildren();
  form.reset();
  delete form.dataset.request;
  Object.assign(form.dataset, { verdict, ids: chosen.map((it) => it.dataset.review).join(" ") });
  dialog.showModal();
}

/** @param {HTMLFormElement} form */
async function giveVerdict(form) {
  const { verdict, ids = "" } = form.dataset;
  const { error, reviews } = await send(form, `review/${verdict}`, { ...argumentsOf(form), ids: ids.split(" ") });
  if (!reviews) return error && showFailure(form, error);
  form.closest("dialog")?.close();
  const waiting = [...new Set(reviews.flatMap((review) => review.unsigned))].join(", ");
  const count = reviews.length === 1 ? "" : ` on ${reviews.length} reviews`;
  const rest = waiting ? ` It still waits for ${waiting}.` : "";
  toast(error ? `${error.message}. ${error.hint}` : `Your verdict${count} is recorded.${rest}`);
  selectAll(false);
  await refresh();
}

// Updates

function showTimes() {
  const words = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
  for (const time of all("time")) {
    const seconds = (Date.parse(time.getAttribute("datetime") ?? "") - Date.now()) / 1000;
    const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? ["second", Infinity];
    if (Math.abs(seconds) < 60 * 86400) time.textContent = words.format(Math.round(seconds / size), unit);
  }
}

let isFetching = false;
let isBehind = false;

/** It keeps what the reader has opened, selected and typed. */
async function refresh() {
  isBehind = true;
  if (isFetching || !document.body.dataset.watermark) return;
  isFetching = true;
  while (isBehind) {
    isBehind = false;
    const response = await fetch(location.href).catch(() => undefined);
    if (response?.status === 401 || response?.status === 403) location.reload();
    if (response?.ok) take(new DOMParser().parseFromString(await response.text(), "text/html"));
    if (isBehind) await new Promise((done) => setTimeout(done, 1000));
  }
  isFetching = false;
}

/** @param {Document} page */
function take(page) {
  const [main, next] = [one("#main"), one("#main", page)];
  if (!main || !next) return;
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const [place, scroll] = [rows().findIndex((row) => row === current()), one("#nav")?.scrollLeft];
  const [selected, pointed] = [ticked().map((row) => row.id), current()?.id];
  for (const old of /** @type {HTMLDetailsElement[]} */ (all("details[id]", main))) {
    page.getElementById(old.id)?.toggleAttribute("open", old.open);
  }
  /** @param {HTMLElement} form */
  const mark = (form) => `${form.dataset.route} ${all("[type=hidden]", form).map((it) => it.outerHTML)}`;
  for (const form of all("form", next)) {
    const old = all("form", main).find((it) => mark(it) === mark(form));
    const isInUse = old && (old.contains(focused) || old.dataset.edited || one(".outcome > *", old));
    if (isInUse) form.replaceWith(old);
  }
  main.replaceChildren(...next.childNodes);
  one("#nav")?.replaceChildren(...(one("#nav", page)?.childNodes ?? []));
  one("#nav")?.scrollTo(scroll ?? 0, 0);
  Object.assign(document.body.dataset, page.body.dataset);
  for (const row of rows()) boxOf(row).checked = selected.includes(row.id);
  if (pointed) point(rows().find((row) => row.id === pointed) ?? rows()[Math.min(place, rows().length - 1)]);
  (focused?.isConnected ? focused : document.getElementById(focused?.id ?? ""))?.focus({ preventScroll: true });
  countSelected();
  showTimes();
}

/** @type {EventSource | undefined} */
let stream;

/** A browser has few connections to one server, so a tab that is hidden gives its own back. */
function listen() {
  stream?.close();
  if (document.hidden || !document.body.dataset.watermark || !document.body.dataset.proof) return;
  const own = new EventSource(`${document.body.dataset.api}events`);
  stream = own;
  own.addEventListener("position", (event) => {
    one("#live")?.replaceChildren();
    if (event.lastEventId !== document.body.dataset.watermark) refresh();
  });
  own.addEventListener("error", () => {
    one("#live")?.replaceChildren(make("span", "badge warn", "reconnecting"));
    if (own.readyState === EventSource.CLOSED) setTimeout(() => refresh().then(listen), 5000);
  });
}

// Wiring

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
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    localStorage.setItem("theme", root.dataset.theme);
  } else if (button?.id === "sign-out") {
    stream?.close();
    await send(button, "/api/v1/logout", {});
    location.assign("/");
  }
});

document.addEventListener("keydown", (event) => {
  const [target, key] = [/** @type {HTMLElement} */ (event.target), event.key];
  if (key === "Enter" && !event.shiftKey && !event.isComposing && target.matches("dialog textarea, [data-submits]")) {
    event.preventDefault();
    if (!event.repeat) target.closest("form")?.requestSubmit();
  }
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || one("dialog[open]")) return;
  const row = current();
  if (VERDICTS[key]) askVerdict(VERDICTS[key]);
  else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else if (key === "x" && row) boxOf(row).click();
  else if (key === "X") selectAll(ticked().length < rows().length);
  else if (row && (key === "o" || (key === "Enter" && target === row))) one("a.title", row)?.click();
  else if (key === "?") one("#show-keys")?.click();
  else return;
  event.preventDefault();
});

document.addEventListener("visibilitychange", listen);
window.addEventListener("pagehide", () => stream?.close());
window.addEventListener("pageshow", listen);
document.addEventListener("DOMContentLoaded", () => {
  showTimes();
  setInterval(showTimes, 30000);
  const [nav, here] = [one("#nav"), one("#nav [aria-current]")];
  if (nav && here) nav.scrollLeft = here.offsetLeft - (nav.clientWidth - here.clientWidth) / 2;
});
