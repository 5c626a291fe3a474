/** The dialogs that change people. Each asks first, and shows any refusal in place. */

import { tellOfEnrollment } from "./album.js";
import { form, post } from "./api.js";
import { html } from "./face_space.js";
import { cropAddress, isEnrolled } from "./gallery.js";
import { ask, toast } from "./messages.js";
import { IMAGES, isolated, nameInput } from "./widgets.js";
import { counted } from "./words.js";

export const personAddress = (name) => `#people?${new URLSearchParams({ name })}`;

const field = (label, input) => html("label", { class: "field" }, label, input);
const picture = (name, face) =>
  html("img", { class: "portrait", src: cropAddress(name, face), alt: "" });

/** Enroll photos of a person; with no name, of someone new. */
export function askToEnroll(name) {
  const input = nameInput("Name", { value: name });
  const files = html("input", { type: "file", multiple: true, required: true, accept: IMAGES });
  ask({
    title: name ? ["Add photos of ", isolated(name)] : ["Add a person"],
    content: [
      !name && field("Name", input),
      field("Photos of them alone", files),
      html(
        "p",
        { class: "hint" },
        "One is enough, and three are better. For a photo of several people, use the Photos screen.",
      ),
    ],
    confirm: "Add",
    action: async () =>
      tellOfEnrollment(await post("enroll", { name: input.value }, form(files.files))),
  });
}

export function askToRename(old) {
  const input = nameInput("New name", { value: old, list: null });
  ask({
    title: ["Rename ", isolated(old)],
    content: [field("New name", input)],
    confirm: "Rename",
    async action() {
      const { name } = await post("rename", { old, new: input.value });
      toast(`Renamed ${old} to ${name}.`);
      location.replace(personAddress(name));
    },
  });
  input.select();
}

export function askToMerge(name) {
  const input = nameInput("Merge into");
  ask({
    title: ["Merge ", isolated(name), " into someone else"],
    content: [
      html(
        "p",
        {},
        "For two names that are one person. The other name gets all these faces, and this one is dropped.",
      ),
      field("Merge into", input),
    ],
    confirm: "Merge",
    async action() {
      const merged = await post("merge", { name, into: input.value }).catch((error) => {
        if (error.status !== 404 || !isEnrolled(name)) throw error;
        throw new Error("Nobody has that name. Choose one from the list, or use Rename");
      });
      toast(`Merged ${counted(merged.faces, "face")} of ${name} into ${merged.name}.`);
      location.replace(personAddress(merged.name));
    },
  });
}

export function askToMove(name, face) {
  const input = nameInput("Move to");
  ask({
    title: ["Move this face of ", isolated(name)],
    content: [
      picture(name, face),
      field("Move to", input),
      html("p", { class: "hint" }, "Give the name of someone enrolled, or a new one."),
    ],
    confirm: "Move",
    async action() {
      const moved = await post("move", { name, face, other: input.value });
      toast(`Moved the face to ${moved.name}.`);
    },
  });
}

/** Remove one face; with none, the person. */
export function askToRemove(name, face) {
  const loss = face
    ? "The face is wiped from the gallery for good. A person goes with their last face."
    : "Their name and all their faces are wiped from the gallery for good.";
  ask({
    title: [face ? "Remove this face of " : "Remove ", isolated(name), "?"],
    content: [picture(name, face), html("p", {}, loss)],
    confirm: "Remove",
    danger: true,
    async action() {
      const removed = await post("remove", { name, face });
      toast(`Removed ${counted(removed.faces, "face")} of ${name}.`);
      if (!face) location.replace("#people");
    },
  });
}
