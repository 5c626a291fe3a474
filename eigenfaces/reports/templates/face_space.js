/**
 * A face space to look at and move in. This module needs nothing but face_space.css.
 *
 * The explain page holds a copy of it, and the app of `eigenfaces serve` imports it.
 *
 * `faceSpace(data)` returns four elements for a page to place: `eigenfaces`, `rebuild`, `move` and
 * `map`; and `update`, which draws them again. The data comes from `face_space_data` in
 * face_space.py. With K eigenfaces, it holds:
 *
 *   width, height   the size of every picture
 *   mean, face      the mean face and the face to rebuild: levels from 0 to 1, row by row
 *   eigenfaces      K pictures as signed bytes in base64, each to be multiplied by its `scales`
 *   deviations      the training faces' standard deviation along each eigenface
 *   weights         the face's K weights
 *   residuals       what is left of it by 0 to K eigenfaces
 *   people          [{name, points}], with the first two weights of each enrolled face
 *   probed          whether the face is a probe, to be marked on the map
 *
 * The option `used` is how many eigenfaces the reconstruction starts with. `portrait` gives the
 * address of a picture of a person, to put on the map.
 */

const SHOWN_EIGENFACES = 11;
const SLIDERS = 6;
const MOST_PORTRAITS = 40;
/** The room between the outermost marks and a chart's edge. */
const INSET = 10;
const COLORS = ["#1a86c8", "#d55e00", "#009e73", "#b565b0", "#b8900a", "#56b4e9", "#e0457b"];
const SHAPES = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.5-3.5h7v7h-7z",
  "M0-5l5 9h-10z",
  "M0-5l5 5-5 5-5-5z",
  "M0 5l5-9h-10z",
  "M-5-1.5h3.5v-3.5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5z",
  "M-4-5l9 5-9 5z",
];
const MARKED_PEOPLE = 2 * COLORS.length;
const OTHERS = { d: "M-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0", fill: "#999" };
const PROBE = {
  d: "M0-9l2.2 6.2h6.4l-5.2 3.9 2 6.3-5.4-3.8-5.4 3.8 2-6.3-5.2-3.9h6.4z",
  fill: "currentColor",
};

export function faceSpace(data, { used = 0, portrait } = {}) {
  const size = data.width * data.height;
  const bytes = new Int8Array(bytesOf(data.eigenfaces).buffer);
  const eigenface = (k) => bytes.subarray(k * size, (k + 1) * size);

  /** UΩ + Ψ. */
  function reconstruct(weights) {
    const picture = Float64Array.from(data.mean);
    weights.forEach((weight, k) => {
      const [levels, scale] = [eigenface(k), weight * data.scales[k]];
      if (weight) for (let i = 0; i < size; i++) picture[i] += scale * levels[i];
    });
    return picture;
  }

  /** A captioned canvas, whose `draw` takes levels from 0 to 1. */
  function tile(name, caption, levels = data.mean) {
    const canvas = html("canvas", {
      class: name,
      width: data.width,
      height: data.height,
      role: "img",
      "aria-label": caption,
    });
    const draw = (picture) =>
      paint(
        canvas,
        picture.map((level) => 255 * level),
      );
    draw(levels);
    return Object.assign(html("figure", {}, canvas, html("figcaption", {}, caption)), { draw });
  }

  const leading = (count) => data.weights.slice(0, count).map((_, k) => k);
  const [rebuilt, difference, moved] = [
    tile("rebuilt", "Rebuilt"),
    tile("difference", "The difference"),
    tile("moved", "Rebuilt and moved"),
  ];
  const count = slider("Eigenfaces used", {
    class: "components",
    min: 0,
    max: data.weights.length,
    value: used,
  });
  const movers = leading(SLIDERS).map((k) =>
    slider(`Eigenface ${k + 1}`, { class: "move", min: -3, max: 3, step: 0.1 }),
  );
  const residual = html("b", { class: "residual" });
  const terms = data.weights.map((weight, k) =>
    html(
      "li",
      {},
      `${weight < 0 ? "−" : "+"} ${figure(Math.abs(weight))} u`,
      html("sub", {}, k + 1),
    ),
  );
  const reset = html("button", { type: "button", class: "reset" }, "Reset");

  /** Both sections are drawn from the sliders as they stand, so they cannot disagree. */
  function update() {
    const used = count.input.valueAsNumber;
    const weights = data.weights.map((weight, k) => (k < used ? weight : 0));
    const picture = reconstruct(weights);
    rebuilt.draw(picture);
    rebuilt.lastChild.textContent = used ? "Rebuilt" : "Mean face";
    difference.draw(picture.map((level, i) => 0.5 + data.face[i] - level));
    count.show(`${used} of ${weights.length}`);
    residual.textContent = data.residuals[used].toFixed(3);
    for (const [k, term] of terms.entries()) term.classList.toggle("used", k < used);
    movers.forEach((mover, k) => {
      weights[k] += mover.input.valueAsNumber * data.deviations[k];
      mover.show(`${mover.input.valueAsNumber.toFixed(1)} σ`);
    });
    moved.draw(reconstruct(weights));
    moved.lastChild.textContent = used ? `Rebuilt from ${used}, and moved` : "The mean face, moved";
  }

  for (const each of [count, ...movers]) each.input.addEventListener("input", update);
  reset.addEventListener("click", () => {
    for (const mover of movers) mover.input.value = 0;
    update();
  });
  update();

  const stretched = (k) => Float32Array.from(eigenface(k), (level) => 0.5 + level / 254);
  return {
    eigenfaces: html(
      "div",
      { class: "face-space-sheet" },
      tile("mean", "Mean face"),
      ...leading(SHOWN_EIGENFACES).map((k) =>
        tile("eigenface", `Eigenface ${k + 1}`, stretched(k)),
      ),
    ),
    rebuild: html(
      "div",
      { class: "face-space-rebuild" },
      html("div", {}, tile("original", "The face", data.face), rebuilt, difference),
      count,
      html("p", {}, "The residual is ", residual, ". The weights, with those in use in bold:"),
      html(
        "ol",
        { class: "weights", tabindex: 0, "aria-label": "The weights" },
        html("li", { class: "used" }, "Ψ"),
        ...terms,
      ),
    ),
    move: html(
      "div",
      { class: "face-space-move" },
      html("div", {}, moved, reset),
      html("div", {}, ...movers),
    ),
    map: map(data, portrait),
    update,
  };
}

/** The enrolled faces and the probe by their first two weights, with a legend. */
function map({ people, weights, probed }, portrait) {
  const groups = people.map((person, n) => ({ ...person, look: lookOf(n) }));
  const probe = probed
    ? [{ name: "the probe", points: [[weights[0], weights[1] ?? 0]], look: PROBE }]
    : [];
  const points = [...groups, ...probe].flatMap((group) => group.points);
  const { plot, x, y } = chart(
    points,
    "weight on eigenface 1",
    "weight on eigenface 2",
    "The gallery by its first two weights",
  );
  const at = ([across, up]) => `translate(${x.at(across)} ${y.at(up)})`;
  const marks = ({ name, points, look }) =>
    points.map((point) => svg("path", { ...look, transform: at(point) }, svg("title", {}, name)));
  const medallion = ({ name, points, look }) => {
    const middle = [0, 1].map(
      (k) => points.reduce((sum, point) => sum + point[k], 0) / points.length,
    );
    return svg(
      "g",
      { class: "portrait", transform: at(middle) },
      svg("title", {}, name),
      svg("circle", { r: 12.5, fill: look.fill }),
      svg("image", {
        href: portrait(name),
        x: -16,
        y: -17,
        width: 32,
        height: 32,
        preserveAspectRatio: "xMidYMid slice",
      }),
    );
  };
  plot.append(
    ...[...groups].reverse().flatMap(marks),
    ...(portrait ? groups.slice(0, MOST_PORTRAITS).map(medallion) : []),
    ...probe.flatMap(marks),
  );
  const others = groups.length > MARKED_PEOPLE ? [{ name: "others", look: OTHERS }] : [];
  const legend = [...probe, ...groups.slice(0, MARKED_PEOPLE), ...others].map(({ name, look }) =>
    html(
      "li",
      {},
      svg("svg", { viewBox: "-9 -9 18 18", "aria-hidden": true }, svg("path", look)),
      html("bdi", {}, name),
    ),
  );
  return html("div", { class: "face-space-map" }, plot, html("ul", {}, ...legend));
}

/** Each of the first people has a pair of shape and color of their own. */
function lookOf(n) {
  const shape = SHAPES[(n + 3 * Math.floor(n / COLORS.length)) % SHAPES.length];
  return n < MARKED_PEOPLE ? { d: shape, fill: COLORS[n % COLORS.length] } : OTHERS;
}

/** Empty axes that span some points, with the scales `x` and `y` by which to draw on them. */
export function chart(points, xTitle, yTitle, description) {
  const [x, y] = [
    axis(
      points.map((p) => p[0]),
      52,
      376,
    ),
    axis(
      points.map((p) => p[1]),
      254,
      4,
    ),
  ];
  const label = (text, attributes) => svg("text", { "text-anchor": "middle", ...attributes }, text);
  const plot = svg(
    "svg",
    { class: "face-space-chart", viewBox: "0 0 380 296", role: "img", "aria-label": description },
    ...x.ticks.flatMap((tick) => [
      svg("path", { class: "grid", d: `M${x.at(tick)} ${y.start}V${y.end}` }),
      label(tick, { x: x.at(tick), y: 270 }),
    ]),
    ...y.ticks.flatMap((tick) => [
      svg("path", { class: "grid", d: `M${x.start} ${y.at(tick)}H${x.end}` }),
      label(tick, { x: 48, y: y.at(tick) + 4, "text-anchor": "end" }),
    ]),
    label(xTitle, { x: 214, y: 290 }),
    label(yTitle, { transform: "translate(11 129) rotate(-90)" }),
  );
  return { plot, x, y };
}

/** A linear scale from some values to a range of places, and round ticks for it. */
function axis(values, start, end) {
  const inset = Math.sign(end - start) * INSET;
  const [from, to] = [start + inset, end - inset];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const [low, span] = most > least ? [least, most - least] : [least - 0.5, 1];
  const power = 10 ** Math.floor(Math.log10(span / 5));
  const step = power * [1, 2, 5, 10].find((factor) => span / (power * factor) <= 6);
  const ticks = [];
  for (let n = Math.ceil(low / step); n * step <= low + span; n++)
    ticks.push(+(n * step).toPrecision(6));
  return { start, end, ticks, at: (value) => from + ((value - low) / span) * (to - from) };
}

/** A labeled slider, which starts at 0 unless told. Its `show` puts its value in words. */
export function slider(name, { value = 0, ...attributes }) {
  const input = html("input", {
    type: "range",
    autocomplete: "off",
    "aria-label": name,
    ...attributes,
    value,
  });
  const words = html("span", {});
  const show = (text) => {
    words.textContent = text;
    input.setAttribute("aria-valuetext", text);
  };
  return Object.assign(html("label", {}, html("b", {}, name), ": ", words, input), { input, show });
}

/** Fill a canvas with grey levels from 0 to 255, given row by row. */
export function paint(canvas, levels) {
  const image = new ImageData(canvas.width, canvas.height);
  image.data.fill(255);
  for (let i = 0; i < levels.length; i++) image.data.fill(levels[i], 4 * i, 4 * i + 3);
  canvas.getContext("2d").putImageData(image, 0, 0);
}

export function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

export const figure = (value) => (value ? value.toPrecision(3) : "0");
export const html = (tag, ...content) => fill(document.createElement(tag), ...content);
export const svg = (tag, ...content) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...content);

/**
 * Give an element attributes and children. A string becomes text, and never markup. A function is
 * a listener, as in `onclick`. An attribute or a child that is false or null is left out.
 */
function fill(element, attributes = {}, ...children) {
  const isGiven = (value) => value !== false && value !== null && value !== undefined;
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, value);
  }
  element.append(...children.filter(isGiven));
  return element;
}
