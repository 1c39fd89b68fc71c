// Forms, as requests to the API.

import { all, make, one, toast } from "./dom.js";
import { refresh } from "./live.js";

/** @typedef {{ code: string, message: string, hint: string }} Failure */
/** @typedef {{ status: string, unsigned: string[] }} Decided */
/** @typedef {{ summary: string }} Motion */
/**
 * @typedef {{ error?: Failure, reviews?: Decided[], motions?: Motion[], diff?: string }
 *   & Record<string, unknown>} Answer
 */
/** @typedef {Record<string, string | boolean | string[]>} Arguments */

/** @param {HTMLElement} form @param {Failure} error */
export function showFailure(form, error) {
  const outcome = one(".outcome", form);
  const said = [
    make("p", "words", make("strong", "", error.message.replace(/^-:(\d+)/, "Line $1"))),
    make("p", "words", error.hint),
  ];
  if (outcome) outcome.replaceChildren(make("div", "note bad", ...said));
  else toast(`${error.message}. ${error.hint}`);
}

/**
 * A form keeps its request's id until it is edited, so sending it twice is one act.
 * @param {HTMLElement} form @param {string} route @param {Arguments} body @returns {Promise<Answer>}
 */
export async function send(form, route, body) {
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
    return {
      error: {
        code: "network",
        message: "The server did not answer",
        hint: "Send it again. It will count once.",
      },
    };
  } finally {
    form.removeAttribute("aria-busy");
  }
}

/** @param {HTMLFormElement} form @returns {Arguments} */
export function argumentsOf(form) {
  /** @type {Arguments} */
  const body = {};
  for (const field of /** @type {HTMLInputElement[]} */ (all("[name]", form))) {
    const { name, value, dataset } = field;
    if (field.type === "checkbox") body[name] = field.checked;
    else if (dataset.prefix)
      body[name] = [.../** @type {string[]} */ (body[name] ?? []), dataset.prefix + value];
    else if (dataset.list !== undefined)
      body[name] = value
        .split(/,(?![^{]*\})/)
        .map((it) => it.trim())
        .filter(Boolean);
    else if (value.trim()) body[name] = value;
  }
  return body;
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
export async function submit(form, button) {
  const { route = "", then, done, shows, preview } = { ...form.dataset, ...button?.dataset };
  const isPreview = preview !== undefined;
  const answer = await send(form, route, {
    ...argumentsOf(form),
    ...(isPreview ? { dry_run: true } : {}),
  });
  if (answer.error) return showFailure(form, answer.error);
  if (isPreview) return showPreview(form, answer);
  delete form.dataset.request;
  form.reset();
  one(".outcome", form)?.replaceChildren();
  const field = then?.match(/\{(\w+)\}/)?.[1] ?? "";
  const next = then && answer[field] ? then.replace(`{${field}}`, String(answer[field])) : "";
  if (next && next !== location.pathname) return location.assign(next);
  if (shows) {
    const shown = make("code", "words", String(answer[shows]));
    one(".outcome", form)?.append(make("div", "note", make("p", "", done ?? ""), shown));
  } else toast(done ?? "There was nothing to change.");
  await refresh();
}

/** @param {HTMLElement} form @param {Answer} answer */
function showPreview(form, { motions = [], diff = "" }) {
  const lines = diff
    .split("\n")
    .filter(Boolean)
    .map((line) => {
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
