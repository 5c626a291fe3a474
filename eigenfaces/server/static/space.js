/** The Face space screen: the gallery's eigenfaces, and what other settings would do. */

import { get, post } from "./api.js";
import { faceSpace, figure, html, slider } from "./face_space.js";
import { cropAddress, faceCount, gallery } from "./gallery.js";
import { holdoutSummary, holdoutView, typical } from "./holdout.js";
import { ask, toast, whileBusy } from "./messages.js";
import {
  button,
  chooseFiles,
  heading,
  IMAGES,
  isolated,
  link,
  notice,
  oneAtATime,
} from "./widgets.js";
import { capitalized, counted, describe, sentence } from "./words.js";

const METHODS = {
  pretrained: ["Pretrained", "Gradients, learned from other people"],
  eigen: ["Eigenfaces", "The textbook method, on pixels"],
  fisher: ["Fisherfaces", "Pixels, then a discriminant"],
  robust: ["Robust", "Gradients, learned from this gallery"],
};
const RATES = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3];
const DEFAULT_RATE = 0.01;
const MOST_COMPONENTS = 400;
const STARTING_EIGENFACES = 12;
const STEPS = 100;

/** What the user is trying, as parameters of the routes. Empty, it is the gallery as it is. */
let tried = {};
/** The image whose face is followed, and what the parts on show were drawn from. */
let probe = null;
let drawnFrom = null;
let isNewProbe = false;

const methods = html(
  "fieldset",
  { class: "options" },
  html("legend", {}, "Method"),
  ...Object.entries(METHODS).map(([value, [title, about]]) =>
    html(
      "label",
      {},
      html("input", { type: "radio", name: "method", value, onchange: () => chooseMethod(value) }),
      html("span", {}, html("b", {}, title), html("small", {}, about)),
    ),
  ),
);
const components = slider("Eigenfaces kept", {
  min: 1,
  oninput: () => adjust({ components: components.input.valueAsNumber }),
});
const rate = slider("False-accept rate", {
  min: 0,
  max: RATES.length - 1,
  oninput: () => adjust({ false_accept_rate: RATES[rate.input.value] }),
});
const limits = {
  threshold: limitSlider("Threshold", "threshold"),
  face_threshold: limitSlider("Face threshold", "face_threshold"),
};
const adopt = button("Use for this gallery", askToAdopt, { look: "primary" });
const reset = button("Reset", () => restart({}));
const result = html("p", { class: "result", role: "status" });
const controls = html(
  "aside",
  { class: "card settings", "aria-label": "Settings to try" },
  methods,
  components,
  rate,
  ...Object.values(limits),
  result,
  html("div", { class: "actions" }, adopt, reset),
);

const place = Object.fromEntries(
  ["eigenfaces", "rebuild", "move", "map", "holdout"].map((name) => [name, html("div")]),
);
const about = html("span");
const followed = html("span", { role: "status" });
const card = (title, text, ...content) =>
  html(
    "section",
    { class: "card" },
    html("h2", {}, title),
    html("p", { class: "hint" }, text),
    ...content,
  );
const parts = html(
  "div",
  { class: "parts" },
  card("The mean face and the eigenfaces", about, place.eigenfaces),
  card(
    "What these settings do",
    "Some photos, and every fourth person, are held out of a sample of the gallery and then identified. A dashed line is a threshold, or the median where each face has its own.",
    place.holdout,
  ),
  card(
    "Rebuild a face",
    followed,
    place.rebuild,
    button(
      "Follow a photo of your own",
      () => chooseFiles({ accept: IMAGES }, ([file]) => follow(file)),
      { glyph: "photo" },
    ),
  ),
  card(
    "Move along the eigenfaces",
    "Each slider adds one eigenface, in standard deviations (σ). The first are often light and pose.",
    place.move,
  ),
  card(
    "A map of the people",
    "Each mark is an enrolled face, by its first two weights; a large gallery is sampled. Recognition uses all the weights.",
    place.map,
  ),
);
const fault = html("div");
const columns = html("div", { class: "columns" }, controls, html("div", {}, fault, parts));
const empty = notice(
  "space",
  "There are no faces to show yet",
  "Enroll someone, and see how a face is made of eigenfaces. From two people on, the gallery can have eigenfaces of its own.",
  link("Use the camera", "#live", { look: "primary", glyph: "camera" }),
  link("Name faces in photos", "#photos", { glyph: "photo" }),
);

export const element = html(
  "section",
  { class: "space" },
  heading(
    "Face space",
    "Every face is the mean face plus a mix of eigenfaces. Trying a setting changes nothing until you use it.",
  ),
  empty,
  columns,
);

export function show() {
  empty.hidden = gallery.people.length > 0;
  columns.hidden = !gallery.people.length;
  if (gallery.people.length) restart(tried);
}

/** Open this screen on the largest face of an image. */
export function follow(file) {
  probe = file;
  drawnFrom = null;
  isNewProbe = true;
  if (element.isConnected) draw();
  else location.hash = "space";
}

const method = () => tried.method ?? gallery.status.settings.method;
const percent = (share) => `${+(100 * share).toPrecision(3)}%`;

function chooseMethod(chosen) {
  const isOwn = chosen === gallery.status.settings.method;
  const { false_accept_rate = gallery.status.settings.false_accept_rate } = tried;
  restart(
    isOwn ? { false_accept_rate: tried.false_accept_rate } : { method: chosen, false_accept_rate },
  );
}

/** A threshold that was set by hand means nothing in another space, and overrides a rate. */
const adjust = (changes) =>
  restart({ ...tried, threshold: null, face_threshold: null, ...changes });

function restart(settings) {
  tried = Object.fromEntries(
    Object.entries(settings).filter(([, value]) => value !== null && value !== undefined),
  );
  const { settings: own, options } = gallery.status;
  const share =
    tried.false_accept_rate ?? options.false_accept_rate ?? own.false_accept_rate ?? DEFAULT_RATE;
  methods.querySelector(`[value=${method()}]`).checked = true;
  // The gallery's own method is tried as it stands, which may be on other features.
  for (const [name, [, usual]] of Object.entries(METHODS))
    methods.querySelector(`[value=${name}] + span small`).textContent =
      name === own.method && own.features ? capitalized(gallery.status.title) : usual;
  Object.assign(components.input, {
    min: method() === "robust" ? 2 : 1, // it scales weights to length one, so one would say nothing
    max: Math.min(Math.max(faceCount() - 1, 1), MOST_COMPONENTS),
    disabled: method() === "pretrained",
  });
  if (tried.components) components.show(tried.components);
  rate.input.value = RATES.findIndex((each) => each >= Math.min(share, RATES.at(-1)));
  rate.show(percent(share));
  adopt.disabled = !(tried.method || tried.components || tried.false_accept_rate);
  reset.disabled = !Object.keys(tried).length;
  draw();
}

/** A threshold, which is automatic until it is moved. Its range is set by `fit`. */
function limitSlider(title, field) {
  let reach = 1;
  const oninput = () => {
    const limit = +((reach * control.input.valueAsNumber) / STEPS).toPrecision(3);
    control.show(figure(limit));
    restart({ ...tried, [field]: limit });
  };
  const control = slider(title, { min: 0, max: STEPS, oninput });
  function fit(faces) {
    control.input.disabled = !faces.length;
    if (field in tried) return;
    if (!faces.length) return control.show("automatic");
    const limit = typical(faces, field);
    const distances = faces.map((face) => face[field.replace("threshold", "distance")]);
    const varies = faces.some((face) => face[field] !== faces[0][field]);
    reach = 1.2 * Math.max(...distances, Number.isFinite(limit) ? limit : 0);
    control.input.value = Math.min((STEPS * limit) / reach, STEPS);
    control.show(
      `${varies ? "about " : ""}${Number.isFinite(limit) ? figure(limit) : "none"}, automatic`,
    );
  }
  return Object.assign(control, { fit });
}

const draw = oneAtATime(async () => {
  columns.ariaBusy = "true";
  try {
    await whileBusy("Fitting the face space", Promise.all([drawSpace(), drawHoldout()]));
    fault.replaceChildren();
  } catch (error) {
    const isProbe = error.status === 422 || error.status === 413;
    if (isProbe) probe = null;
    const back = button(
      isProbe ? "Follow an enrolled face" : "Back to the gallery's settings",
      () => restart(isProbe ? tried : {}),
      { look: "primary" },
    );
    fault.replaceChildren(
      notice(
        "warning",
        isProbe ? "That photo cannot be used" : "This cannot be shown",
        sentence(error.message),
        back,
      ),
    );
  }
  parts.hidden = fault.hasChildNodes();
  columns.ariaBusy = "false";
  if (isNewProbe)
    (parts.hidden ? fault : place.rebuild.parentNode).scrollIntoView({ block: "center" });
  isNewProbe = false;
});

async function drawSpace() {
  const key = JSON.stringify([gallery.status.revision, tried.method, tried.components]);
  if (key === drawnFrom && !probe) return;
  const file = probe;
  const answer = await post("face-space", { ...tried, file: file?.name }, file);
  const data = answer.face_space;
  if (answer.verdict) {
    const [what, why] = answer.explanation;
    followed.replaceChildren(
      isolated(file.name),
      " ",
      html("b", { class: `verdict ${describe(answer.verdict).kind}` }, what),
      `, because ${why}.`,
      answer.verdict.reason === "no_face_found" ? " An enrolled face is shown in its place." : "",
    );
  } else {
    followed.replaceChildren(
      "An enrolled face of ",
      isolated(data.people[0].name),
      ". Start from the mean face, and add one eigenface at a time.",
    );
  }
  if (key === drawnFrom) return;
  if (file === probe) drawnFrom = key;
  const count = data.weights.length;
  const drawn = faceSpace(data, {
    used: Math.min(STARTING_EIGENFACES, count),
    portrait: cropAddress,
  });
  for (const name of ["eigenfaces", "rebuild", "move", "map"])
    place[name].replaceChildren(drawn[name]);
  const origin =
    answer.method === "pretrained"
      ? "These were learned from other faces. Choose Eigenfaces to see this gallery's own."
      : `${counted(count, "eigenface")} of this gallery, holding ${percent(answer.variance)} of its variance.`;
  about.textContent = origin + (answer.features === "pixels" ? "" : " They are drawn as pixels.");
  if (tried.components) return;
  // The methods with a discriminant use more eigenfaces than they keep to be drawn.
  const kept =
    answer.method === "eigen" ? count : !tried.method && gallery.status.settings.n_components;
  components.input.value = kept || components.input.max;
  components.show(kept || (answer.method === "pretrained" ? "fixed" : "automatic"));
}

async function drawHoldout() {
  const faces = await get("holdout", tried).catch((error) =>
    error.status === 409 ? [] : Promise.reject(error),
  );
  for (const control of Object.values(limits)) control.fit(faces);
  result.textContent = faces.length ? holdoutSummary(faces) : "";
  place.holdout.replaceChildren(
    faces.length
      ? holdoutView(faces)
      : html(
          "p",
          {},
          "There are too few faces to hold any out. Enroll at least two people, with three photos each.",
        ),
  );
}

function askToAdopt() {
  const { method: chosen, components, false_accept_rate } = tried;
  const settings = [
    `the ${method()} method`,
    components && counted(components, "eigenface"),
    false_accept_rate && `a false-accept rate of ${percent(false_accept_rate)}`,
  ];
  ask({
    title: ["Use these settings?"],
    content: [
      html(
        "p",
        {},
        `${capitalized(new Intl.ListFormat("en").format(settings.filter(Boolean)))} will apply here and on the command line${chosen ? `, in place of ${gallery.status.title}` : ""}. No face is lost.`,
      ),
      ("threshold" in tried || "face_threshold" in tried) &&
        html(
          "p",
          { class: "hint" },
          "A threshold that is set by hand is not kept. Start the server with --threshold or --face-threshold to apply one.",
        ),
    ],
    confirm: "Use them",
    async action() {
      await post("train", { method: chosen, components, false_accept_rate });
      toast(`The gallery now uses ${method()}.`);
      tried = {};
    },
  });
}

gallery.addEventListener("change", () => element.isConnected && show());
