/** What some settings do: the verdicts on faces that were held out of the gallery. */

import { chart, html, svg } from "./face_space.js";
import { describe } from "./words.js";

const DOT = "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0";
const DIAMOND = "M0-5l5 5-5 5-5-5z";
/** A threshold is left off the chart if it is over this many times the greatest distance. */
const MARGIN = 1.4;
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
  const right = members ? `${count(faces, "right")} of ${members} named rightly, ` : "";
  return `Held-out photos: ${right}${count(faces, "wrong")} of ${faces.length} given a wrong name.`;
}

/** The counts, and each face by its two distances, between the thresholds. */
export function holdoutView(faces) {
  const [members, strangers] = [true, false].map((member) =>
    faces.filter((face) => face.member === member),
  );
  const score = (outcome, among, words) => {
    const number = count(among, outcome);
    const share = html("b", {}, number, html("small", {}, ` of ${among.length}`));
    return among.length > 0 && html("p", { class: `score ${number ? outcome : ""}` }, share, words);
  };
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
      score("right", members, "new photos of members are named rightly"),
      score("wrong", members, "are given someone else's name"),
      score("wrong", strangers, "photos of strangers are given a name"),
      html("ul", {}, ...legend),
    ),
  );
}

function plane(faces) {
  const limits = ["threshold", "face_threshold"].map((field) => typical(faces, field));
  const points = faces.map((face) => [face.distance, face.face_distance]);
  const reach = [0, 1].map((k) => MARGIN * Math.max(...points.map((point) => point[k])));
  const corner = limits.map((limit, k) => Math.min(limit, reach[k]));
  const { plot, x, y } = chart(
    [...points, corner],
    "distance to the nearest person",
    "distance from face space",
    "The held-out faces by their two distances",
  );
  const right = limits[0] > reach[0] ? x.end : x.at(corner[0]);
  const top = limits[1] > reach[1] ? y.end : y.at(corner[1]);
  plot.append(
    svg("path", { class: "accepted", d: `M${x.start} ${y.start}V${top}H${right}V${y.start}z` }),
    svg("path", { class: "limit", d: right === x.end ? "" : `M${right} ${y.start}V${y.end}` }),
    svg("path", { class: "limit", d: top === y.end ? "" : `M${x.start} ${top}H${x.end}` }),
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
