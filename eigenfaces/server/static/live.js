/** The Live screen: a camera with boxes and names, and enrolling from it. */

import { html } from "./face_space.js";
import { feed } from "./feed.js";
import { gallery, refresh } from "./gallery.js";
import { faceBox } from "./marks.js";
import { complain, toast } from "./messages.js";
import * as panel from "./reconstruction.js";
import { camera, cameras, slideShow, videoFile } from "./sources.js";
import {
  button,
  chooseFiles,
  formOf,
  heading,
  isolated,
  nameInput,
  notice,
  showAll,
} from "./widgets.js";
import { capitalized, describe, sentence } from "./words.js";

const WARNING = "Warning: ";

const video = Object.assign(
  html("video", { playsinline: true, loop: true, "aria-label": "The video" }),
  { muted: true },
);
const boxes = html("div");
const cover = html("div", { class: "cover" });
const inSight = html("p", { class: "in-sight", role: "status" });
const rate = html("span", { class: "rate" });
const progress = html("progress", { "aria-label": "Views taken" });
const advice = html("p", { role: "status" });
const guide = html(
  "div",
  { class: "guide", hidden: true },
  html("div", {}, advice, progress),
  button("Cancel", () => startSession()),
);
const frame = html("div", { class: "frame" }, video, boxes);
const name = nameInput("Your name");
const enrollment = formOf(
  { class: "inline" },
  () => startSession(name.value),
  name,
  html("button", { class: "button primary" }, "Enroll me"),
);
const chooser = html("select", {
  "aria-label": "Camera",
  onchange: () => startCamera(chooser.value),
});
const controls = html(
  "div",
  { class: "controls" },
  enrollment,
  chooser,
  button("Stop", () => stop(), { glyph: "stop" }),
);

export const element = html(
  "section",
  { class: "live" },
  heading("Live", "Faces are named as they move. No frame is kept, unless you enroll."),
  html(
    "div",
    { class: "columns" },
    html("div", {}, html("div", { class: "stage" }, frame, rate, guide, cover), controls, inSight),
    panel.element,
  ),
);

let stopSource = null;
let stopFeed = null;
let attempt = 0;
let mirrored = false;
let newcomer = null;
let timings = [];

export const show = () => stopSource || stop();
export const hide = () => stop();

/** Stop everything, and offer to start; after a `fault`, say what it was. */
function stop(fault) {
  attempt++;
  stopFeed?.();
  stopSource?.();
  stopSource = null;
  stopFeed = null;
  const invitation = gallery.people.length
    ? "Start the camera to see who is there, and how the eigenfaces rebuild a face."
    : "Nobody is enrolled yet. Start the camera, and enroll yourself in a few seconds.";
  const playFile = ([file]) => start(() => videoFile(video, file));
  setCover(
    notice(
      fault ? "warning" : "camera",
      fault ? (fault.title ?? "Recognition has stopped") : "The camera is off",
      fault ? sentence(fault.message) : invitation,
      button(fault ? "Try the camera again" : "Start the camera", () => startCamera(), {
        look: "primary",
        glyph: "camera",
      }),
      gallery.status.demo &&
        button("Play the sample faces", () => start(() => slideShow(video)), { glyph: "play" }),
      button("Play a video file", () => chooseFiles({ accept: "video/*,.mkv" }, playFile), {
        glyph: "folder",
      }),
    ),
  );
  boxes.replaceChildren();
  guide.hidden = true;
  rate.textContent = "";
  inSight.textContent = "";
  panel.show(null);
}

/** Show something in place of the video, or with null the video. The focus follows. */
function setCover(content) {
  const hadFocus = [cover, controls].some((part) => part.contains(document.activeElement));
  cover.replaceChildren(content ?? "");
  cover.hidden = !content;
  controls.hidden = Boolean(content);
  if (hadFocus) (content ?? controls).querySelector("button").focus({ preventScroll: true });
}

async function startCamera(deviceId) {
  if (
    !(await start(
      () => camera(video, deviceId),
      "If the browser asks, allow it to use the camera.",
    ))
  )
    return;
  const [track] = video.srcObject.getVideoTracks();
  const settings = track.getSettings();
  track.onended = () =>
    stop({ title: "The camera was disconnected", message: "Plug it in, and try again." });
  setMirrored(settings.facingMode !== "environment");
  const devices = await cameras();
  chooser.replaceChildren(
    ...devices.map((each) => html("option", { value: each.deviceId }, each.label)),
  );
  chooser.value = settings.deviceId;
  chooser.hidden = devices.length < 2;
}

/** Start a source, and say whether it is playing. The user may have left while it started. */
async function start(source, hint = "") {
  stop();
  const mine = attempt;
  setCover(
    notice(
      "camera",
      "Starting…",
      hint,
      button("Cancel", () => stop()),
    ),
  );
  try {
    const stopIt = await source();
    if (mine !== attempt) return stopIt();
    stopSource = stopIt;
  } catch (error) {
    return mine === attempt && stop(error);
  }
  setMirrored(false);
  chooser.hidden = true;
  setCover(null);
  startSession();
  return true;
}

function setMirrored(value) {
  mirrored = value;
  element.classList.toggle("mirrored", mirrored);
}

/** Begin recognizing afresh; with a name, enroll the one face in sight first. */
function startSession(enroll = null) {
  stopFeed?.();
  newcomer = enroll;
  timings = [];
  stopFeed = feed(video, {
    session: { enroll },
    frameQuery: () => ({ components: panel.components() }),
    onFrame,
    onError(error) {
      if (newcomer === null || error.status === 0) return stop(error);
      complain(error);
      startSession();
    },
  });
}

function onFrame({ faces, reconstruction, enrolling, messages }, size, behind) {
  frame.style.setProperty("--aspect", size.width / size.height);
  showAll(boxes, faces, (face) => face.track, faceBox);
  for (const [n, face] of faces.entries()) {
    const look = enrolling ? { kind: "enrolling", title: enrolling.name } : describe(face);
    boxes.children[n].place(face.box, size, look, mirrored);
  }
  panel.show(reconstruction);
  showEnrollment(enrolling, messages);
  const seen = faces
    .map(describe)
    .map(({ kind, title, reason }) => (kind === "unknown" ? `${title} (${reason})` : title));
  if (enrolling) setText(inSight, "Stay alone in the picture, and turn your head slowly.");
  else if (seen.length) setText(inSight, `In sight: ${seen.sort().join(", ")}`);
  else setText(inSight, "No face in sight. Face the camera, in good light.");
  showRate(behind);
}

function showEnrollment(enrolling, messages) {
  guide.hidden = !enrolling;
  if (enrolling) {
    Object.assign(progress, { max: enrolling.wanted, value: enrolling.views });
    setText(
      advice,
      `${capitalized(enrolling.advice)} · ${enrolling.views} of ${enrolling.wanted} views`,
    );
  } else if (newcomer !== null) {
    toast(html("span", {}, isolated(newcomer), " is enrolled."));
    const warnings = messages.filter((text) => text.startsWith(WARNING));
    for (const text of warnings) toast(sentence(text.slice(WARNING.length)), { warning: true });
    newcomer = null;
    name.value = "";
    refresh();
  }
}

/** Once a second, the frames answered in it, and the median time from a frame to its answer. */
function showRate(behind) {
  timings.push({ at: performance.now(), behind });
  const elapsed = timings.at(-1).at - timings[0].at;
  if (elapsed < 1000) return;
  const delays = timings.map((each) => each.behind).sort((a, b) => a - b);
  const perSecond = (1000 * (timings.length - 1)) / elapsed;
  rate.textContent = `${perSecond.toFixed(0)} frames/s · ${delays[delays.length >> 1].toFixed(0)} ms behind`;
  timings = timings.slice(-1);
}

/** A screen reader would read a status again each time that it is written. */
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}
