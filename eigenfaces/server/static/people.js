/** The People screen: everybody, the faces that may be misfiled, and one person's faces. */

import { get } from "./api.js";
import {
  askToEnroll,
  askToMerge,
  askToMove,
  askToRemove,
  askToRename,
  personAddress,
} from "./changes.js";
import { html } from "./face_space.js";
import { cropAddress, faceCount, gallery } from "./gallery.js";
import { complain, whileBusy } from "./messages.js";
import { button, heading, icon, isolated, link, notice, oneAtATime, showAll } from "./widgets.js";
import { capitalized, counted } from "./words.js";

/** How many people, and how many warnings, are listed before the user asks for more. */
const PEOPLE_A_PAGE = 1000;
const WARNINGS_A_PAGE = 6;
/** The list grows a little in each frame, least at first, when its pictures are being fetched. */
const LEAST_GROWTH = 24;
const MOST_GROWTH = 150;

const addPerson = () =>
  button("Add a person", () => askToEnroll(), { look: "primary", glyph: "plus" });
const size = html("span");
const search = html("input", {
  type: "search",
  placeholder: "Search",
  "aria-label": "Search people",
  oninput: listPeople,
});
const head = heading(
  "People",
  size,
  search,
  button("Export", () => download().catch(complain), { glyph: "download" }),
  addPerson(),
);
const empty = notice(
  "people",
  "Nobody is enrolled yet",
  "Add someone from photos of them, name the faces in a folder, or enroll yourself with the camera.",
  addPerson(),
  link("Name faces in photos", "#photos", { glyph: "photo" }),
  link("Use the camera", "#live", { glyph: "camera" }),
);
const doubtful = html("ul", { class: "face-list" });
const doubtsTitle = html("span");
const moreDoubts = button("Show more warnings", () => showMore("warnings", 10 * WARNINGS_A_PAGE), {
  look: "quiet",
});
const doubts = html(
  "section",
  { class: "doubts", hidden: true },
  html("h2", {}, icon("warning"), doubtsTitle),
  doubtful,
  moreDoubts,
);
const grid = html("ul", { class: "people-grid", "aria-label": "People" });
const noMatch = html("p", { class: "hint", role: "status" });
const morePeople = button("Show more people", () => showMore("people", PEOPLE_A_PAGE));
const everybody = html("div", {}, head, empty, doubts, grid, noMatch, morePeople);
const faceList = html("ul", { class: "face-list", "aria-label": "Faces" });

export const element = html("section", { class: "people" });

const listed = { people: PEOPLE_A_PAGE, warnings: WARNINGS_A_PAGE };
let person = null;
let warnings = [];
let checkedRevision = null;
let nextFrame = 0;

export function show(query) {
  person = query.get("name");
  faceList.replaceChildren();
  element.replaceChildren(person === null ? everybody : personPage(person));
  update();
}

function update() {
  if (!element.isConnected) return;
  if (person === null) listPeople();
  load();
}

const load = oneAtATime(async () => {
  try {
    await listFaces();
    const { revision } = gallery.status;
    if (checkedRevision === revision) return;
    warnings = await whileBusy("Looking for misfiled photos", get("warnings"));
    checkedRevision = revision;
    await (person === null ? listPeople() : listFaces());
  } catch (error) {
    complain(error);
  }
});

function showMore(what, count) {
  listed[what] += count;
  listPeople();
}

function listPeople() {
  const { people } = gallery;
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const wanted = plain(search.value.trim());
  const found = wanted ? people.filter(({ name }) => plain(name).includes(wanted)) : people;
  const current = checkedRevision === gallery.status.revision ? warnings : [];
  const warned = new Set(current.map((warning) => warning.name));
  size.textContent = !people.length
    ? "Everybody who is enrolled, with their faces."
    : `${counted(people.length, "person", "people")} and ${counted(faceCount(), "face")}, under the method “${gallery.status.title}”.`;
  empty.hidden = people.length > 0;
  head.lastChild.hidden = !people.length;
  noMatch.textContent = people.length && !found.length ? "No name matches. Try fewer letters." : "";
  morePeople.hidden = found.length <= listed.people;
  const page = found.slice(0, listed.people);
  const present = grid.children.length;
  const drawn = page.slice(0, present + Math.min(LEAST_GROWTH + present / 4, MOST_GROWTH));
  cancelAnimationFrame(nextFrame);
  if (drawn.length < page.length) nextFrame = requestAnimationFrame(listPeople);
  showAll(
    grid,
    drawn,
    (each) => [each, warned.has(each.name)],
    (each) => personCard(each, warned.has(each.name)),
  );
  doubts.hidden = !current.length || wanted !== "";
  moreDoubts.hidden = current.length <= listed.warnings;
  doubtsTitle.textContent = `${counted(current.length, "face")} to check`;
  showAll(
    doubtful,
    current.slice(0, listed.warnings),
    (each) => each,
    (each) => faceCard(each, html("a", { href: personAddress(each.name) }, isolated(each.name))),
  );
}

const personCard = ({ name, faces }, isWarned) =>
  html(
    "li",
    {},
    html(
      "a",
      { class: "card person", href: personAddress(name) },
      html(
        "span",
        { class: "head" },
        html("img", { loading: "lazy", src: cropAddress(name), alt: "" }),
      ),
      html("b", {}, isolated(name)),
      html("small", {}, counted(faces, "face"), isWarned && html("em", {}, " · check")),
    ),
  );

function faceCard({ name, face, notes = [] }, title, detail) {
  return html(
    "li",
    { class: `card face ${notes.length ? "suggested" : ""}` },
    html("img", { loading: "lazy", src: cropAddress(name, face), alt: `Face ${face} of ${name}` }),
    html(
      "div",
      {},
      html("b", {}, title),
      detail && html("small", {}, detail),
      ...notes.map((note) => html("p", {}, capitalized(note))),
      html(
        "div",
        { class: "actions" },
        button("Move", () => askToMove(name, face), {
          look: "quiet",
          glyph: "move",
          label: `Move face ${face}`,
        }),
        button("Remove", () => askToRemove(name, face), {
          look: "quiet",
          glyph: "trash",
          label: `Remove face ${face}`,
        }),
      ),
    ),
  );
}

function personPage(name) {
  return html(
    "div",
    {},
    link("Everybody", "#people", { look: "quiet back", glyph: "back" }),
    heading(
      isolated(name),
      html("span", { role: "status" }),
      button("Add photos", () => askToEnroll(name), { look: "primary", glyph: "plus" }),
      button("Rename", () => askToRename(name), { glyph: "edit" }),
      button("Merge", () => askToMerge(name), { glyph: "merge" }),
      button("Remove", () => askToRemove(name), { glyph: "trash" }),
    ),
    faceList,
  );
}

async function listFaces() {
  const name = person;
  if (name === null) return;
  const isThere = gallery.people.some((each) => each.name === name);
  const stored = isThere
    ? await get("people", { name }).catch((error) =>
        error.status === 404 ? [] : Promise.reject(error),
      )
    : [];
  if (name !== person) return;
  const notes = new Map(warnings.map((warning) => [warning.face, warning.notes]));
  const faces = stored.map((each) => ({ ...each, face: each.id, notes: notes.get(each.id) }));
  const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
  element.querySelector("[role=status]").textContent = faces.length
    ? counted(faces.length, "face")
    : "Nobody of this name is enrolled now. Go back to see who is.";
  element.querySelector(".heading .actions").hidden = !faces.length;
  showAll(
    faceList,
    faces,
    (each) => each,
    (each) => faceCard(each, isolated(each.source), `Face ${each.id} · ${day(each.added)}`),
  );
}

async function download() {
  const href = URL.createObjectURL(await whileBusy("Exporting", get("export")));
  html("a", { href, download: "eigenfaces-export.zip" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

gallery.addEventListener("change", update);
