/** The two ways to name faces in photos: a dialog for one, and a card for several at once. */

import { album, lookOf, nameFaces } from "./album.js";
import { figure, html } from "./face_space.js";
import { cropAddress } from "./gallery.js";
import { meter } from "./marks.js";
import { ask, complain, whileBusy } from "./messages.js";
import { follow } from "./space.js";
import { button, formOf, isolated, keepFocus, nameInput } from "./widgets.js";
import { capitalized, counted } from "./words.js";

export function askName(face) {
  const { kind, title, reason } = lookOf(face);
  const { candidates, distance, threshold, face_distance, face_threshold } = face.verdict;
  const input = nameInput("Name", { value: kind === "known" ? title : "" });
  const choice = ({ name, distance }) =>
    html(
      "button",
      { type: "button", class: "chip", onclick: () => dialog.run(() => nameFaces([face], name)) },
      html("img", { src: cropAddress(name), alt: "" }),
      html(
        "span",
        {},
        html("b", {}, isolated(name)),
        html("small", {}, `${figure(distance)} away`),
      ),
    );
  const explore = () => {
    dialog.close();
    follow(new File([face.png], face.photo.name));
  };
  const isCompared = candidates.length > 0 && !face.stored;
  const dialog = ask({
    title: ["Who is this?"],
    content: [
      html(
        "div",
        { class: "subject" },
        html("img", { src: face.picture, alt: "The face" }),
        html(
          "div",
          {},
          html(
            "p",
            { class: `verdict ${kind}` },
            html("b", {}, isolated(title)),
            html("small", {}, capitalized(reason)),
          ),
          isCompared && meter("Nearest").show(distance, threshold),
          isCompared && meter("Face space").show(face_distance, face_threshold),
        ),
      ),
      html("label", { class: "field" }, "Add this face to the gallery as", input),
      isCompared &&
        html(
          "div",
          { class: "field", role: "group", "aria-label": "The nearest people" },
          "Or choose one of the nearest people",
          html("div", { class: "chips" }, ...candidates.map(choice)),
        ),
      isCompared &&
        button("Follow it through face space", explore, { look: "quiet", glyph: "space" }),
    ],
    confirm: "Name this face",
    action: () => nameFaces([face], input.value),
  });
  input.select();
}

/** Faces that seem to be one person, each of which can be left out. `suggestion` may be a name. */
export function groupCard({ faces, suggestion }) {
  const ticks = faces.map((face) =>
    html("input", {
      type: "checkbox",
      checked: true,
      "aria-label": `Include the face in ${face.photo.name}`,
    }),
  );
  const input = nameInput("Name this person");
  async function submit() {
    const chosen = faces.filter((_, n) => ticks[n].checked);
    if (!chosen.length) return complain(new Error("Tick at least one face to name"));
    card.inert = true;
    await whileBusy("Enrolling", nameFaces(chosen, suggestion ?? input.value)).catch(complain);
    card.inert = false;
    keepFocus();
  }
  function reject() {
    for (const face of faces) face.rejected = suggestion;
    album.dispatchEvent(new Event("change"));
    keepFocus();
  }
  const title = suggestion
    ? ["Is this ", isolated(suggestion), "?"]
    : [`Someone new, in ${counted(faces.length, "photo")}`];
  const card = formOf(
    { class: `card group ${suggestion ? "suggested" : "unknown"}` },
    submit,
    html("h3", {}, ...title),
    html(
      "div",
      { class: "strip" },
      suggestion &&
        html(
          "figure",
          {},
          html("img", { src: cropAddress(suggestion), alt: suggestion }),
          html("figcaption", {}, "enrolled"),
        ),
      ...faces.map((face, n) =>
        html(
          "label",
          { title: face.photo.name },
          html("img", { src: face.picture, alt: "" }),
          ticks[n],
        ),
      ),
    ),
    html(
      "div",
      { class: "inline" },
      !suggestion && input,
      html("button", { class: "button primary" }, suggestion ? "Yes, confirm" : "Name all"),
      suggestion && button("No", reject),
    ),
  );
  return card;
}
