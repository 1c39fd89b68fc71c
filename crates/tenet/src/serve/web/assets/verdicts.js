// The dialog that confirms a verdict.

import { all, make, one, toast } from "./dom.js";
import { argumentsOf, send, showFailure } from "./forms.js";
import { refresh } from "./live.js";
import { selectAll, ticked } from "./rows.js";

/** @type {Record<string, string>} */
const VERBS = { approve: "Approve", reject: "Reject", revise: "Send back" };

/**
 * The reviews are fixed when the dialog opens, so an update cannot change what is decided.
 * @param {string} verdict
 */
export function askVerdict(verdict) {
  const dialog = /** @type {HTMLDialogElement} */ (one("#verdict"));
  const form = /** @type {HTMLFormElement} */ (one("form", dialog));
  if (!one(`[data-verdict="${verdict}"]`)) return;
  const chosen = ticked().length ? ticked() : all("#subject[data-review], li.current");
  if (!chosen.length) return toast("Select a review first.");
  const what = chosen.length === 1 ? "this" : `these ${chosen.length}`;
  one("h2", dialog)?.replaceChildren(`${VERBS[verdict]} ${what}?`);
  one(".asked", dialog)?.replaceChildren(
    ...chosen.map((it) => make("li", "", it.dataset.title ?? "")),
  );
  one(".outcome", dialog)?.replaceChildren();
  form.reset();
  delete form.dataset.request;
  Object.assign(form.dataset, { verdict, ids: chosen.map((it) => it.dataset.review).join(" ") });
  dialog.showModal();
}

/** @param {HTMLFormElement} form */
export async function giveVerdict(form) {
  const { verdict, ids = "" } = form.dataset;
  const { error, reviews } = await send(form, `review/${verdict}`, {
    ...argumentsOf(form),
    ids: ids.split(" "),
  });
  if (!reviews) return error && showFailure(form, error);
  form.closest("dialog")?.close();
  const waiting = [...new Set(reviews.flatMap((review) => review.unsigned))].join(", ");
  const count = reviews.length === 1 ? "" : ` on ${reviews.length} reviews`;
  const rest = waiting ? ` It still waits for ${waiting}.` : "";
  toast(error ? `${error.message}. ${error.hint}` : `Your verdict${count} is recorded.${rest}`);
  selectAll(false);
  await refresh();
}
