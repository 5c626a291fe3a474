/** The Photos screen: every face in the photos that were dropped in, and ways to name them. */

import { add, addSamples, album, allFaces, catchUp, clear, lookOf, stopReading } from "./album.js";
import { html } from "./face_space.js";
import { gallery } from "./gallery.js";
import { faceBox } from "./marks.js";
import { complain, toast } from "./messages.js";
import { askName, groupCard } from "./naming.js";
import {
  button,
  chooseFiles,
  heading,
  IMAGES,
  icon,
  isolated,
  notice,
  showAll,
} from "./widgets.js";
import { capitalized, counted, sentence } from "./words.js";

const FILTERS = { all: "All", known: "Named", suggested: "Suggested", unknown: "Unknown" };
const IMAGE_NAME = /^[^.].*\.(jpe?g|jfif|png|p[bgpn]m|gif|bmp|webp|tiff?|avif|hei[cf]|jp2)$/i;

const addPhotos = () =>
  button("Add photos", () => chooseFiles({ multiple: true, accept: IMAGES }, add), {
    look: "primary",
    glyph: "plus",
  });
const addFolder = () =>
  button(
    "Add a folder",
    () => chooseFiles({ webkitdirectory: true }, (files) => add(imagesAmong(files))),
    { glyph: "folder" },
  );
const samples = button("Try the samples", () => addSamples().catch(complain), { glyph: "play" });
const head = heading(
  "Photos",
  "Click a face to name it. The photos stay in this tab: the server keeps none.",
  addPhotos(),
  addFolder(),
  button("Clear", clear, { look: "quiet" }),
);
const empty = notice(
  "photo",
  "Drop photos or a folder here",
  "Every face is found and named, and strangers are grouped so that you can name them at once.",
  addPhotos(),
  addFolder(),
  samples,
);
const progress = html("progress", { "aria-label": "Photos read" });
const progressWords = html("span");
const reading = html(
  "div",
  { class: "card reading" },
  progressWords,
  progress,
  button("Stop", stopReading),
);
const groups = html("div", { class: "groups" });
const toName = html("section", {}, html("h2", {}, "To name"), groups);
const filters = html(
  "div",
  { class: "segments", role: "radiogroup", "aria-label": "Show" },
  ...Object.entries(FILTERS).map(([value, title]) =>
    html(
      "label",
      {},
      html("input", {
        type: "radio",
        name: "filter",
        value,
        checked: value === "all",
        onchange: render,
      }),
      title,
      html("small"),
    ),
  ),
);
const grid = html("div", { class: "photo-grid" });
const tally = html("h2");
const found = html("section", {}, html("div", { class: "row" }, tally, filters), grid);

export const element = html("section", { class: "photos" }, head, reading, empty, toName, found);
empty.classList.add("drop");

let isNew = true;
let seenRevision = null;

export function show() {
  samples.hidden = !gallery.status.demo;
  if (isNew && gallery.status.demo && !album.total) addSamples().catch(complain);
  isNew = false;
  render();
  keepUp();
}

function keepUp() {
  if (!element.isConnected || seenRevision === gallery.status.revision) return;
  seenRevision = gallery.status.revision;
  catchUp();
}

function render() {
  const { photos, waiting, total } = album;
  const faces = allFaces();
  const filter = filters.querySelector(":checked").value;
  const matching = (kind, among) =>
    among.filter((face) => kind === "all" || lookOf(face).kind === kind);
  reading.hidden = !total;
  found.hidden = !photos.length;
  empty.hidden = photos.length + total > 0;
  head.lastChild.hidden = !empty.hidden;
  const done = Math.max(total - waiting.length - album.reading, 0);
  Object.assign(progress, { max: total || 1, value: done });
  progressWords.textContent = `Finding faces: ${done} of ${counted(total, "photo")}`;
  tally.textContent = `${counted(faces.length, "face")} in ${counted(photos.length, "photo")}`;
  for (const label of filters.children)
    label.lastChild.textContent = matching(label.firstChild.value, faces).length;
  showAll(
    groups,
    groupsOf(faces),
    (group) => [group.suggestion, group.faces.map((face) => face.id)],
    groupCard,
  );
  toName.hidden = !groups.children.length;
  const shown = photos.filter((photo) => filter === "all" || matching(filter, photo.faces).length);
  showAll(grid, shown, (photo) => photo.id, photoCard);
  for (const card of grid.children) card.update();
}

/** The suggestions by name, then the groups of strangers, largest first. */
function groupsOf(faces) {
  const ofKind = (kind) => faces.filter((face) => lookOf(face).kind === kind);
  const suggested = Map.groupBy(ofKind("suggested"), (face) => face.verdict.suggestion);
  const strangers = Map.groupBy(
    ofKind("unknown").filter((face) => face.verdict.group),
    (face) => face.verdict.group,
  );
  return [
    ...[...suggested].map(([suggestion, faces]) => ({ suggestion, faces })),
    ...[...strangers.values()]
      .filter((faces) => faces.length > 1)
      .sort((a, b) => b.length - a.length)
      .map((faces) => ({ faces })),
  ];
}

/** A photo with a box and a button for each face. Its `update` shows their latest verdicts. */
function photoCard(photo) {
  const marks = photo.faces.map((face) => {
    const box = faceBox();
    const title = html("bdi");
    const reason = html("small");
    const chip = html(
      "button",
      { type: "button" },
      html("img", { src: face.picture, alt: "" }),
      html("span", {}, html("b", {}, title), reason),
    );
    for (const target of [box, chip]) target.addEventListener("click", () => askName(face));
    let shown = "";
    function update() {
      const look = lookOf(face);
      if (shown === JSON.stringify(look)) return;
      shown = JSON.stringify(look);
      box.place(face.box, photo, look);
      chip.className = `chip ${look.kind}`;
      title.textContent = look.title;
      reason.textContent = look.reason;
    }
    return { box, chip, update };
  });
  const picture = photo.error
    ? icon("warning")
    : html(
        "div",
        { class: "frame" },
        html("img", { src: photo.preview, alt: "", loading: "lazy" }),
        ...marks.map((mark) => mark.box),
      );
  picture.style.setProperty("--aspect", photo.width / photo.height);
  const remark = photo.error
    ? html("p", { class: "fault" }, sentence(capitalized(photo.error)))
    : !marks.length &&
      html(
        "p",
        { class: "hint" },
        "No face was found. A face must look toward the camera, and not be tiny.",
      );
  const card = html(
    "figure",
    { class: `card photo ${marks.length > 2 ? "wide" : ""}` },
    html("div", { class: "mount" }, picture),
    html("div", { class: "chips" }, ...marks.map((mark) => mark.chip), remark),
    html("figcaption", { title: photo.name }, isolated(photo.name)),
  );
  function update() {
    for (const mark of marks) mark.update();
  }
  return Object.assign(card, { update });
}

/** Of a folder's files, those that are named like images. */
function imagesAmong(files) {
  const images = files.filter((file) => IMAGE_NAME.test(file.name));
  if (!images.length)
    toast("There are no photos in that folder. Choose another.", { warning: true });
  return images.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
}

/** The files under an entry of a drop, to any depth. A folder is read a part at a time. */
async function filesUnder(entry) {
  if (entry.isFile) return [await new Promise((...settle) => entry.file(...settle))];
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const part = await new Promise((...settle) => reader.readEntries(...settle));
    if (!part.length) return files;
    for (const child of part)
      if (!child.name.startsWith(".")) files.push(...(await filesUnder(child)));
  }
}

async function take(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const dropped = items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  if (dropped.length) location.hash = "photos";
  for (const { entry, file } of dropped)
    add(entry?.isDirectory ? imagesAmong(await filesUnder(entry)) : [file]);
}

const highlight = (isOver) => document.body.classList.toggle("dropping", isOver);
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  highlight(true);
});
addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
addEventListener("drop", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  highlight(false);
  take(event.dataTransfer).catch(complain);
});
addEventListener(
  "paste",
  (event) => element.isConnected && take(event.clipboardData).catch(complain),
);
album.addEventListener("change", render);
gallery.addEventListener("change", keepUp);
