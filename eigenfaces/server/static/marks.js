/** How a verdict is drawn: a box on a picture, and a distance against its threshold. */

import { figure, html } from "./face_space.js";

/** How far along its track a meter's threshold stands. */
const THRESHOLD_AT = 0.66;

const percent = (share) => `${100 * share}%`;

/** A box for a picture's frame. `place` puts it on a picture of some size, and labels it. */
export function faceBox() {
  const label = html("bdi");
  const box = html("div", { "aria-hidden": true }, label);
  function place([x, y, width, height], size, { kind, title }, mirrored = false) {
    box.className = `box ${kind}`;
    label.textContent = title;
    Object.assign(box.style, {
      left: percent((mirrored ? size.width - x - width : x) / size.width),
      top: percent(y / size.height),
      width: percent(width / size.width),
      height: percent(height / size.height),
    });
    return box;
  }
  return Object.assign(box, { place });
}

/** A distance as a bar, with a line at its threshold. A null threshold is no limit. */
export function meter(title) {
  const name = html("bdi", {}, title);
  const numbers = html("span", { class: "numbers" });
  const bar = html("i");
  const element = html(
    "div",
    { class: "meter" },
    name,
    numbers,
    html("span", { class: "track" }, bar),
  );
  element.style.setProperty("--threshold", percent(THRESHOLD_AT));
  function show(distance = null, threshold = null, label = title) {
    const isWithin = distance <= (threshold ?? Infinity);
    const limit = threshold === null ? "∞" : figure(threshold);
    name.textContent = label;
    numbers.textContent =
      distance === null ? "–" : `${figure(distance)} ${isWithin ? "≤" : ">"} ${limit}`;
    element.className = `meter ${isWithin ? "known" : "suggested"}`;
    bar.style.width = percent(
      Math.min((THRESHOLD_AT * distance) / (threshold ?? Infinity) || 0, 1),
    );
    return element;
  }
  return Object.assign(show(), { show });
}
