/** Records and numbers in words. */

const REASONS = {
  far_from_everyone: "far from everyone",
  ambiguous: "two people are about as near",
  too_few_frames: "still looking",
  nobody_enrolled: "nobody enrolled yet",
  far_from_face_space: "far from face space",
  not_face_like: "does not look like one",
};

export const counted = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

/** The library's messages end with no full stop. They may start with a name, so the case stays. */
export const sentence = (text) => (/[.?!]$/.test(text) ? text : `${text}.`);

export const capitalized = (text) => text[0].toUpperCase() + text.slice(1);

/** A verdict as its `kind`, which is also a class that colors it, a `title` and a `reason`. */
export function describe({ status, name, suggestion, reason }) {
  if (name) return { kind: "known", title: name, reason: "recognized" };
  if (suggestion)
    return { kind: "suggested", title: `${suggestion}?`, reason: "likely, but not sure" };
  return {
    kind: "unknown",
    title: status === "not_a_face" ? "Not a face" : "Unknown",
    reason: REASONS[reason],
  };
}
