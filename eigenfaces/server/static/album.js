/**
 * The photos that were added in this tab. The server keeps none: their previews and their faces'
 * crops are held here, and are gone when the tab closes.
 */

import { form, get, post } from "./api.js";
import { bytesOf } from "./face_space.js";
import { gallery, isEnrolled, refresh } from "./gallery.js";
import { complain, toast, whileBusy } from "./messages.js";
import { oneAtATime } from "./widgets.js";
import { counted, describe, sentence } from "./words.js";

const UPLOADS_AT_ONCE = 2;

/** It sends `change`. `waiting` files are still to be read, of `total` since it was last idle. */
export const album = Object.assign(new EventTarget(), {
  photos: [],
  waiting: [],
  reading: 0,
  total: 0,
});

export const allFaces = () => album.photos.flatMap((photo) => photo.faces);

/** Files are numbered as they come. One that is being read during `clear` is dropped. */
let ids = 0;
let clearedAt = 0;
const changed = () => album.dispatchEvent(new Event("change"));

/** How a face is shown: by the name that the user gave it, or else by its verdict. */
export function lookOf(face) {
  if (face.stored) return { kind: "known", title: face.stored.name, reason: "in the gallery" };
  const { verdict, rejected } = face;
  return describe(verdict.suggestion === rejected ? { ...verdict, suggestion: null } : verdict);
}

export function add(files) {
  album.waiting = album.waiting.concat(files.map((file) => ({ file, id: ids++ })));
  album.total += files.length;
  for (let n = album.reading; n < UPLOADS_AT_ONCE; n++) readWaiting();
  changed();
}

export async function addSamples() {
  const samples = Object.entries(await get("samples"));
  add(samples.map(([name, address]) => new File([bytesOf(address.split(",")[1])], name)));
}

export function stopReading() {
  album.waiting = [];
  changed();
}

export function clear() {
  album.photos = [];
  clearedAt = ids;
  stopReading();
}

async function readWaiting() {
  album.reading++;
  while (album.waiting.length) {
    const { file, id } = album.waiting.shift();
    const photo = await read(file, id);
    if (id < clearedAt) continue;
    if (allFaces().length + photo.faces.length > gallery.status.limits.files) {
      toast(
        `This screen holds up to ${counted(gallery.status.limits.files, "face")}. Name these, clear them, and add the rest.`,
        { warning: true },
      );
      stopReading();
    } else {
      album.photos = [...album.photos, photo].sort((a, b) => a.id - b.id);
      changed();
    }
  }
  if (--album.reading) return;
  album.total = 0;
  changed();
  review();
}

async function read(file, id) {
  const photo = { id, name: file.name, faces: [] };
  const { bytes } = gallery.status.limits;
  if (file.size > bytes)
    return { ...photo, error: `over the limit of ${bytes / 2 ** 20} MiB. Add a smaller copy` };
  try {
    const { faces, ...picture } = await post("scan", { file: file.name }, file);
    const faceOf = ({ crop, ...verdict }) => ({
      id: `${id}.${verdict.number}`,
      photo,
      box: verdict.box,
      verdict,
      png: new Blob([bytesOf(crop)]),
      picture: `data:image/png;base64,${crop}`,
    });
    return Object.assign(photo, picture, { faces: faces.map(faceOf) });
  } catch (error) {
    if (error.status !== 422) await refresh();
    if (gallery.outage) stopReading();
    const advice =
      error.status === 422
        ? "Try again with a JPEG, PNG or HEIC photo"
        : "Add this photo again once that is mended";
    return {
      ...photo,
      error: `${sentence(error.message.replace(`${file.name}: `, ""))} ${advice}`,
    };
  }
}

/** Identify every face again, and group the unknown ones. */
const review = oneAtATime(async () => {
  const faces = allFaces().filter((face) => !face.stored);
  if (!faces.length) return;
  try {
    const crops = form(faces.map((face) => new File([face.png], face.photo.id)));
    const verdicts = await whileBusy("Comparing faces", post("review", {}, crops));
    for (const [n, face] of faces.entries()) face.verdict = verdicts[n];
    changed();
  } catch (error) {
    complain(error);
  }
});

/** Enroll faces under a name. One that was enrolled from here under another name is moved. */
export async function nameFaces(faces, name) {
  const fresh = faces.filter((face) => !face.stored?.face);
  for (const face of faces.filter((each) => each.stored?.face && each.stored.name !== name)) {
    const moved = await post("move", {
      name: face.stored.name,
      face: face.stored.face,
      other: name,
    });
    face.stored.name = moved.name;
  }
  if (fresh.length) await enroll(fresh, name);
  await refresh();
  changed();
}

async function enroll(faces, name) {
  const crops = form(faces.map((face) => new File([face.png], face.photo.name)));
  const results = await post("enroll", { name }, crops);
  const added = results.filter((result) => result.face);
  for (const [n, face] of faces.entries()) face.stored = results[n];
  async function undo() {
    for (const { name, face } of added) await post("remove", { name, face });
    for (const face of faces) face.stored = null;
    await refresh();
  }
  tellOfEnrollment(results, added.length ? undo : undefined);
}

/** Say what became of the photos of one call to `enroll`. */
export function tellOfEnrollment(results, undo) {
  const { name } = results[0];
  const added = results.filter((result) => result.status === "added").length;
  const errors = results.filter((result) => result.error).map((result) => result.error);
  const notes = [...new Set(results.flatMap((result) => result.notes))];
  if (added) toast(`Added ${counted(added, "face")} to ${name}.`, { undo });
  else if (errors.length < results.length)
    toast(`${name} has ${results.length > 1 ? "these photos" : "this photo"} already.`);
  if (notes.length)
    toast(sentence(`Check the new faces of ${name}: ${notes.join("; ")}`), { warning: true });
  if (errors.length)
    toast(sentence(`${counted(errors.length, "photo")} could not be used. ${errors[0]}`), {
      warning: true,
    });
}

/** A face that was named here, and has since been moved or removed, is judged like any other. */
async function forgetStaleNames() {
  const named = allFaces().filter((face) => face.stored);
  for (const [name, faces] of Map.groupBy(named, (face) => face.stored.name)) {
    const stored = isEnrolled(name) ? await get("people", { name }).catch(() => []) : [];
    const isKept = (face) => stored.some(({ id }) => id === (face.stored?.face ?? id));
    for (const face of faces) if (face.stored?.name === name && !isKept(face)) face.stored = null;
  }
}

/** Bring every verdict up to date with the gallery. */
export async function catchUp() {
  await forgetStaleNames();
  changed();
  await review();
}
