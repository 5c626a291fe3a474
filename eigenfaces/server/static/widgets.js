/** The small parts that every screen is built from. */

import { html, svg } from "./face_space.js";

const ICONS = {
  camera: "M4 7h10a1 1 0 0 1 1 1v8a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1V8a1 1 0 0 1 1-1zM15 11l6-3v8l-6-3",
  photo:
    "M5 4h14a1 1 0 0 1 1 1v14a1 1 0 0 1-1 1H5a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1zM4 17l5-5 4 4 2-2 5 5M15.5 8.5v.1",
  people:
    "M6 8a3 3 0 1 0 6 0a3 3 0 1 0-6 0M3 20a6 6 0 0 1 12 0M16 5a3 3 0 0 1 0 6M18 15a6 6 0 0 1 3 5",
  space: "M4 4v16h16M9 15v.1M12 10v.1M16 13v.1M18 6v.1M9 7v.1",
  folder: "M3 6a1 1 0 0 1 1-1h5l2 2h9a1 1 0 0 1 1 1v10a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1z",
  plus: "M12 5v14M5 12h14",
  play: "M8 5l11 7-11 7z",
  stop: "M7 7h10v10H7z",
  check: "M5 13l4 4L19 7",
  close: "M6 6l12 12M18 6L6 18",
  back: "M14 6l-6 6 6 6",
  move: "M4 12h15M14 7l5 5-5 5",
  merge: "M4 6h3l6 6h7M4 18h3l6-6M17 9l3 3-3 3",
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  theme: "M4 12a8 8 0 1 0 16 0a8 8 0 1 0-16 0M12 4v16M12 9l5-3M12 14l7.5-4.5M12 19l8-5",
};

export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true },
    svg("path", { d: ICONS[name] }),
  );

/** `look` is a class such as `primary`. With `label`, the button is named for a screen reader. */
export function button(text, onclick, { look = "", glyph, label } = {}) {
  const attributes = {
    type: "button",
    class: `button ${look}`,
    "aria-label": label,
    title: !text && label,
    onclick,
  };
  return html("button", attributes, glyph && icon(glyph), text);
}

/** Let the user choose files. The attributes are those of a file input. */
export function chooseFiles(attributes, onFiles) {
  const input = html("input", { type: "file", ...attributes });
  input.addEventListener("change", () => onFiles([...input.files]));
  input.click();
}

export const IMAGES = "image/*,.heic,.heif,.avif,.pgm,.ppm,.pbm,.jp2";

/** A name or a file name, which may run from right to left. */
export const isolated = (text) => html("bdi", {}, text);

export const nameInput = (label, attributes = {}) =>
  html("input", {
    type: "text",
    list: "names",
    required: true,
    maxlength: 200,
    autocomplete: "off",
    spellcheck: "false",
    placeholder: label,
    "aria-label": label,
    ...attributes,
  });

/** A form that stays on the page. */
export function formOf(attributes, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return html("form", { ...attributes, onsubmit }, ...children);
}

/** A screen's title, a line about it, and its buttons. */
export const heading = (title, about, ...actions) =>
  html(
    "header",
    { class: "heading" },
    html("div", {}, html("h1", { tabindex: -1 }, title), html("p", {}, about)),
    html("div", { class: "actions" }, ...actions),
  );

/** If the element that had the focus is gone, put the focus at the head of the screen. */
export function keepFocus() {
  if (document.activeElement === document.body)
    document.querySelector("h1").focus({ preventScroll: true });
}

/** What stands where there is nothing to show, and says what to do next. */
export const notice = (glyph, title, text, ...actions) =>
  html(
    "div",
    { class: "notice" },
    icon(glyph),
    html("h2", {}, title),
    html("p", {}, text),
    html("div", { class: "actions" }, ...actions),
  );

export const link = (text, href, { look = "", glyph } = {}) =>
  html("a", { class: `button ${look}`, href }, glyph && icon(glyph), text);

/**
 * Make a container's children those of `items`. An item whose key is unchanged keeps its element,
 * and with it the focus, any typed text and any loaded picture.
 */
export function showAll(container, items, keyOf, make) {
  const old = new Map([...container.children].map((child) => [child.key, child]));
  const children = items.map((item) => {
    const key = JSON.stringify(keyOf(item));
    return old.get(key) ?? Object.assign(make(item), { key });
  });
  const kept = new Set(children);
  for (const child of old.values()) if (!kept.has(child)) child.remove();
  let next = container.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else container.insertBefore(child, next);
  }
}

/** Run `work` when asked, but never twice at once: asks that come meanwhile make one more run. */
export function oneAtATime(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
