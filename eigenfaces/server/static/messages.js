/** Telling and asking the user: passing messages, word of slow jobs, and dialogs. */

import { html } from "./face_space.js";
import { gallery, refresh } from "./gallery.js";
import { button, formOf, icon, keepFocus } from "./widgets.js";
import { sentence } from "./words.js";

const SHOWN_MS = 7000;
const NOTICED_MS = 500;
const SLOW_SECONDS = 4;

const toasts = document.querySelector("#toasts");
// A warning is about the screen on which it arose.
addEventListener("hashchange", () => {
  for (const warning of toasts.querySelectorAll(".warning")) warning.remove();
});

/** A message that passes; a `warning` stays for as long as its screen. `undo` adds a button. */
export function toast(text, { warning = false, undo } = {}) {
  const close = () => element.remove();
  const undoAndClose = () => {
    close();
    undo().catch(complain);
  };
  const element = html(
    "div",
    { class: `toast ${warning ? "warning" : "done"}` },
    icon(warning ? "warning" : "check"),
    html("span", {}, text),
    undo && button("Undo", undoAndClose, { look: "quiet" }),
    button("", close, { look: "quiet", glyph: "close", label: "Dismiss" }),
  );
  for (const earlier of [...toasts.querySelectorAll(".done, .warning")].slice(0, -2))
    earlier.remove();
  toasts.append(element);
  if (!warning) setTimeout(close, SHOWN_MS);
}

/** Tell of an error, unless the banner about a stopped server tells of it already. */
export async function complain(error) {
  await refresh();
  if (!gallery.outage) toast(sentence(error.message), { warning: true });
}

/** Wait for a job. If that takes long enough to notice, say what is going on. */
export async function whileBusy(doing, job) {
  const words = html("span", {}, `${doing}…`);
  const element = html("div", { class: "toast busy" }, html("i", { class: "spinner" }), words);
  const timers = [
    setTimeout(() => toasts.append(element), NOTICED_MS),
    setTimeout(
      () =>
        words.append(
          " This is taking a while. Leave the tab open; the other screens work meanwhile.",
        ),
      1000 * SLOW_SECONDS,
    ),
  ];
  try {
    return await job;
  } finally {
    timers.forEach(clearTimeout);
    element.remove();
  }
}

/**
 * Open a dialog. Its button runs `action`, and closes it unless that fails. The dialog's `run`
 * does the same for any other action. A `danger` starts with the focus on Cancel.
 */
export function ask({ title, content, confirm, action, danger = false }) {
  const fault = html("p", { class: "fault", role: "alert" });
  const cancel = button("Cancel", () => dialog.close());
  const submit = html("button", { class: `button ${danger ? "danger" : "primary"}` }, confirm);

  async function run(job) {
    if (dialog.ariaBusy === "true") return;
    dialog.ariaBusy = "true";
    fault.textContent = "";
    try {
      await whileBusy("Changing the gallery", job());
      await refresh();
      dialog.close();
    } catch (error) {
      if (dialog.open) fault.textContent = sentence(error.message);
      else complain(error);
    }
    dialog.ariaBusy = "false";
  }

  function onclose() {
    dialog.remove();
    keepFocus();
  }

  const dialog = html(
    "dialog",
    { "aria-labelledby": "dialog-title", onclose },
    formOf(
      {},
      () => run(action),
      html("h2", { id: "dialog-title" }, ...title),
      ...content,
      fault,
      html("div", { class: "actions" }, cancel, submit),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  (danger ? cancel : dialog.querySelector("input"))?.focus();
  return Object.assign(dialog, { run });
}
