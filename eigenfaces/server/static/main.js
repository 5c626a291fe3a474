/** The frame of the app: its four screens, the theme, and the state of the server. */

import { html } from "./face_space.js";
import { faceCount, gallery, watch } from "./gallery.js";
import * as live from "./live.js";
import * as people from "./people.js";
import * as photos from "./photos.js";
import * as space from "./space.js";
import { button, icon } from "./widgets.js";
import { counted, sentence } from "./words.js";

/** A screen has an `element`, and may have `hide`, and `show`, which takes the hash's query. */
const SCREENS = {
  live: { screen: live, title: "Live", glyph: "camera" },
  photos: { screen: photos, title: "Photos", glyph: "photo" },
  people: { screen: people, title: "People", glyph: "people" },
  space: { screen: space, title: "Face space", glyph: "space" },
};
/** More names than this would slow down every field that suggests them. */
const MOST_SUGGESTED = 2000;

const find = (selector) => document.querySelector(selector);
let shown = null;

function route() {
  if (!gallery.status) return;
  const [, key, rest] = location.hash.match(/^#?([^?]*)\??(.*)/);
  const chosen = Object.hasOwn(SCREENS, key) ? key : gallery.status.demo ? "photos" : "live";
  const { screen, title } = SCREENS[chosen];
  const isFirst = shown === null;
  if (shown !== screen) shown?.hide?.();
  shown = screen;
  document.title = `${title} · eigenfaces`;
  for (const tab of find("nav").children)
    tab.ariaCurrent = tab.hash === `#${chosen}` ? "page" : null;
  find("main").replaceChildren(screen.element);
  screen.show?.(new URLSearchParams(rest));
  scrollTo(0, 0);
  if (!isFirst) find("h1").focus();
}

function showGallery() {
  const { status, people } = gallery;
  const size = `${counted(people.length, "person", "people")}, ${counted(faceCount(), "face")}`;
  find("#summary").replaceChildren(
    html("bdi", {}, status.demo ? "Demo" : status.gallery),
    ` · ${size}`,
  );
  find("#names").replaceChildren(
    ...people.slice(0, MOST_SUGGESTED).map(({ name }) => html("option", { value: name })),
  );
  find("#credit").textContent = status.demo
    ? `This gallery is deleted when the server stops. ${status.demo.credit}`
    : "";
  if (!shown) route();
}

function showOutage() {
  const { outage } = gallery;
  const command = html("code", {}, "eigenfaces serve");
  const words = {
    0: [
      html("b", {}, "The server has stopped."),
      " Run ",
      command,
      " again, and open the address that it prints.",
    ],
    401: [
      html("b", {}, "The server has a new token."),
      " Open the address that ",
      command,
      " printed in its terminal.",
    ],
  }[outage?.status] ?? [
    html("b", {}, "The gallery cannot be read: "),
    sentence(outage?.message ?? ""),
  ];
  find("#outage").replaceChildren(...(outage ? [icon("warning"), html("p", {}, ...words)] : []));
}

/** A choice is remembered only while it differs from the system's. */
function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (localStorage.getItem("theme") || system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", chosen === system ? "" : chosen);
  applyTheme();
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
}

find("nav").append(
  ...Object.entries(SCREENS).map(([key, { title, glyph }]) =>
    html("a", { href: `#${key}` }, icon(glyph), title),
  ),
);
find(".top").append(
  button("", switchTheme, {
    look: "quiet",
    glyph: "theme",
    label: "Switch between light and dark",
  }),
);
applyTheme();
gallery.addEventListener("change", showGallery);
gallery.addEventListener("outage", showOutage);
addEventListener("hashchange", route);
watch();
