/** The gallery as the server last told it. It is polled, so the command line's changes show. */

import { get, pictureAddress } from "./api.js";

const POLL_MS = 1000;
const NATURAL_ORDER = new Intl.Collator(undefined, { numeric: true });

/** It sends `change` when the gallery has changed, and `outage` when `outage` has. */
export const gallery = Object.assign(new EventTarget(), { status: null, people: [], outage: null });

export const isEnrolled = (name) => gallery.people.some((person) => person.name === name);
export const faceCount = () => gallery.people.reduce((sum, person) => sum + person.faces, 0);

/** The address of a stored face; with no number, of the person's oldest, which may change. */
export const cropAddress = (name, face) =>
  pictureAddress("crop", face ? { name, face } : { name, revision: gallery.status.revision });

let latest = Promise.resolve();

/** Ask the server now. Calls take turns, so an old answer never replaces a newer one. */
export function refresh() {
  latest = latest.then(read);
  return latest;
}

async function read() {
  let outage = null;
  try {
    const status = await get("status");
    if (status.revision !== gallery.status?.revision) {
      const people = (await get("people")).sort((a, b) => NATURAL_ORDER.compare(a.name, b.name));
      Object.assign(gallery, { people, status });
      gallery.dispatchEvent(new Event("change"));
    }
  } catch (error) {
    outage = error;
  }
  if (outage?.message !== gallery.outage?.message) {
    gallery.outage = outage;
    gallery.dispatchEvent(new Event("outage"));
  }
}

export async function watch() {
  if (!document.hidden || !gallery.status) await refresh();
  setTimeout(watch, POLL_MS);
}
