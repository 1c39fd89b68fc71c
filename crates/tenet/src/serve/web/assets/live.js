// Fetching the page again when the record moves.

import { all, make, one } from "./dom.js";
import { boxOf, countSelected, current, currentPlace, point, rows, ticked } from "./rows.js";

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

export function showTimes() {
  const words = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
  for (const time of all("time")) {
    const seconds = (Date.parse(time.getAttribute("datetime") ?? "") - Date.now()) / 1000;
    const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [
      "second",
      Infinity,
    ];
    if (Math.abs(seconds) < 60 * 86400)
      time.textContent = words.format(Math.round(seconds / size), unit);
  }
}

let isFetching = false;
let isBehind = false;

/** It keeps what the reader has opened, selected and typed. */
export async function refresh() {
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
  const [place, scroll] = [currentPlace(), one("#nav")?.scrollLeft];
  const [selected, pointed] = [ticked().map((row) => row.id), current()?.id];
  for (const old of /** @type {HTMLDetailsElement[]} */ (all("details[id]", main))) {
    page.getElementById(old.id)?.toggleAttribute("open", old.open);
  }
  /** @param {HTMLElement} form */
  const mark = (form) =>
    `${form.dataset.route} ${all("[type=hidden]", form).map((it) => it.outerHTML)}`;
  for (const form of all("form", next)) {
    const old = all("form", main).find((it) => mark(it) === mark(form));
    const isInUse =
      old && (old.contains(focused) || old.dataset.edited || one(".outcome > *", old));
    if (isInUse) form.replaceWith(old);
  }
  main.replaceChildren(...next.childNodes);
  one("#nav")?.replaceChildren(...(one("#nav", page)?.childNodes ?? []));
  one("#nav")?.scrollTo(scroll ?? 0, 0);
  Object.assign(document.body.dataset, page.body.dataset);
  for (const row of rows()) boxOf(row).checked = selected.includes(row.id);
  if (pointed)
    point(rows().find((row) => row.id === pointed) ?? rows()[Math.min(place, rows().length - 1)]);
  (focused?.isConnected ? focused : document.getElementById(focused?.id ?? ""))?.focus({
    preventScroll: true,
  });
  countSelected();
  showTimes();
}

/** @type {EventSource | undefined} */
let stream;

/** A browser has few connections to one server, so a tab that is hidden gives its own back. */
export function listen() {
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

export function hangUp() {
  stream?.close();
}
