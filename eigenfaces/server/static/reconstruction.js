/** The panel beside the video: the largest face, rebuilt from the eigenfaces in every frame. */

import { bytesOf, html, paint, slider } from "./face_space.js";
import { meter } from "./marks.js";

/** A weight of this many standard deviations fills its bar. */
const FULL_BAR = 3;
const WEIGHTS = 8;
/** The slider is logarithmic, since the first few eigenfaces change the picture most. */
const STEPS = 100;

const picture = (label) =>
  html("canvas", { width: 46, height: 56, role: "img", "aria-label": label });
const face = picture("The face, aligned");
const rebuilt = picture("The face, rebuilt from the eigenfaces");
const count = slider("Eigenfaces used", { min: 0, max: STEPS, value: STEPS });
const columns = Array.from({ length: WEIGHTS }, (_, k) => {
  const bar = html("i");
  const number = html("span");
  const eigenface = picture(`Eigenface ${k + 1}`);
  const column = html("li", {}, html("div", {}, bar), eigenface, number);
  return Object.assign(column, { bar, number, eigenface });
});
const toPerson = meter("Distance to the nearest person");
const toSpace = meter("Distance from face space");
const likeness = html(
  "p",
  { class: "hint", hidden: true },
  "This method sees features, not pixels, so the likeness is loose. ",
  html("a", { href: "#space" }, "Try Eigenfaces."),
);
let available = 0;

export const element = html(
  "aside",
  { class: "card panel idle", "aria-label": "Reconstruction" },
  html(
    "div",
    { class: "pair" },
    html("figure", {}, face, html("figcaption", {}, "The face")),
    html("figure", {}, rebuilt, html("figcaption", {}, "Rebuilt from eigenfaces")),
  ),
  likeness,
  count,
  html("h2", {}, "Leading weights ", html("small", {}, "in standard deviations")),
  html("ol", { class: "bars" }, ...columns),
  html("h2", {}, "This frame ", html("small", {}, "against the thresholds")),
  toPerson,
  toSpace,
);
count.show("all");

/** How many eigenfaces the slider asks for; null for all. */
export function components() {
  const share = count.input.valueAsNumber / STEPS;
  return share < 1 ? Math.round((available + 1) ** share) - 1 : null;
}

/** Draw a frame's reconstruction. With none, the last one stays, dimmed. */
export function show(data) {
  element.classList.toggle("idle", !data);
  const { distance, threshold, candidates, face_distance, face_threshold } = data?.verdict ?? {};
  toPerson.show(
    distance,
    threshold,
    candidates?.length ? `Distance to ${candidates[0].name}` : undefined,
  );
  toSpace.show(face_distance, face_threshold);
  if (!data) return;
  function draw(canvas, levels) {
    const { width, height } = data;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    paint(canvas, bytesOf(levels));
  }
  draw(face, data.face);
  draw(rebuilt, data.rebuilt);
  likeness.hidden = data.features === "pixels";
  available = data.components;
  count.show(`${data.used} of ${available}`);
  columns.forEach((column, k) => {
    const weight = data.weights[k];
    column.hidden = weight === undefined;
    if (column.hidden) return;
    if (data.eigenfaces) draw(column.eigenface, data.eigenfaces[k]);
    column.bar.style.scale = `1 ${Math.max(-1, Math.min(weight / FULL_BAR, 1))}`;
    column.number.textContent = (Math.round(10 * weight) / 10).toFixed(1).replace("-", "−");
    column.classList.toggle("unused", k >= data.used);
  });
}
