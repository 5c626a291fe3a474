/** What some settings do: the verdicts on faces that were held out of the gallery. */

import { chart, html, svg } from "./face_space.js";
import { describe } from "./words.js";

const DOT = "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0";
const DIAMOND = "M0-5l5 5-5 5-5-5z";
const OUTCOMES = {
  right: { d: DOT, words: "member, named rightly" },
  missed: { d: DOT, words: "member, not named" },
  refused: { d: DIAMOND, words: "stranger, turned away" },
  wrong: { d: DIAMOND, words: "given a wrong name" },
};

function outcomeOf({ name, person, member }) {
  if (name) return name === person ? "right" : "wrong";
  return member ? "missed" : "refused";
}

/** Under `pretrained` each face has a threshold of its own. This is the median. */
export function typical(faces, field) {
  return faces.map((face) => face[field] ?? Infinity).sort((a, b) => a - b)[faces.length >> 1];
}

const count = (faces, outcome) => faces.filter((face) => outcomeOf(face) === outcome).length;

/** The result in one line, to stand beside the controls. */
export function holdoutSummary(faces) {
  const members = faces.filter((face) => face.member).length;
  return `Of the held-out photos, ${count(faces, "right")} of ${members} get their own name, and ${count(faces, "wrong")} of ${faces.length} a wrong one.`;
}

/** The counts, and each face by its two distances, between the thresholds. */
export function holdoutView(faces) {
  const [members, strangers] = [true, false].map((member) =>
    faces.filter((face) => face.member === member),
  );
  const score = (kind, number, among, words) =>
    html(
      "p",
      { class: `score ${number ? kind : ""}` },
      html("b", {}, number, html("small", {}, ` of ${among.length}`)),
      words,
    );
  const legend = Object.entries(OUTCOMES).map(([outcome, { d, words }]) =>
    html(
      "li",
      {},
      svg(
        "svg",
        { viewBox: "-7 -7 14 14", "aria-hidden": true },
        svg("path", { class: outcome, d }),
      ),
      words,
    ),
  );
  return html(
    "div",
    { class: "holdout" },
    plane(faces),
    html(
      "div",
      {},
      html(
        "div",
        {},
        score("right", count(members, "right"), members, "new photos of members are named rightly"),
        score("wrong", count(members, "wrong"), members, "are given someone else's name"),
        strangers.length > 0 &&
          score(
            "wrong",
            count(strangers, "wrong"),
            strangers,
            "photos of strangers are given a name",
          ),
      ),
      html("ul", {}, ...legend),
    ),
  );
}

function plane(faces) {
  const limits = ["threshold", "face_threshold"].map((field) => typical(faces, field));
  const points = faces.map((face) => [face.distance, face.face_distance]);
  const corner = limits.map((limit, k) =>
    Number.isFinite(limit) ? limit : Math.max(...points.map((point) => point[k])),
  );
  const { plot, x, y } = chart(
    [...points, corner],
    "distance to the nearest person",
    "distance from face space",
    "The held-out faces by their two distances",
  );
  const right = x.at(corner[0]);
  const top = y.at(corner[1]);
  plot.append(
    svg("path", { class: "accepted", d: `M52 ${top}H${right}V254H52z` }),
    svg("path", { class: "limit", d: `M52 ${top}H376M${right} 4V254` }),
    ...faces.map((face) =>
      svg(
        "path",
        {
          class: outcomeOf(face),
          d: OUTCOMES[outcomeOf(face)].d,
          transform: `translate(${x.at(face.distance)} ${y.at(face.face_distance)})`,
        },
        svg("title", {}, `A face of ${face.person}: ${describe(face).title}`),
      ),
    ),
  );
  return plot;
}
