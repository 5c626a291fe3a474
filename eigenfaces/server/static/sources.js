/**
 * Where the live screen's frames come from. Each source sets a video element playing, and returns
 * a function that stops it.
 */

import { get } from "./api.js";
import { html } from "./face_space.js";

export const WIDTH = 640;
export const HEIGHT = 480;
const SLIDE_MS = 3000;
const SLIDE_RATE = 25;

const CAMERA_FAULTS = {
  NotAllowedError: [
    "The camera is blocked",
    "Allow it in this site's settings, beside the address bar, and try again.",
  ],
  NotFoundError: ["No camera was found", "Plug one in and try again, or play a video file."],
  NotReadableError: [
    "The camera is busy",
    "Close any other program that is using it, and try again.",
  ],
  SecurityError: [
    "The camera needs a secure address",
    "Browsers offer it only to localhost or over HTTPS. Forward the port with ssh -L, and open the app at 127.0.0.1.",
  ],
};

/** An error whose `title` and `message` say what went wrong and what to do. */
const fault = (title, advice) => Object.assign(new Error(advice), { title });

export async function camera(video, deviceId) {
  if (!navigator.mediaDevices) throw fault(...CAMERA_FAULTS.SecurityError);
  const which = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: "user" };
  const wanted = { video: { width: WIDTH, height: HEIGHT, frameRate: 30, ...which } };
  const stream = await navigator.mediaDevices.getUserMedia(wanted).catch((error) => {
    throw fault(
      ...(CAMERA_FAULTS[error.name] ?? [
        "The camera did not start",
        `${error.message}. Try again, or play a video file.`,
      ]),
    );
  });
  return play(video, stream);
}

export async function cameras() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  return devices.filter((device) => device.kind === "videoinput");
}

export async function videoFile(video, file) {
  const address = URL.createObjectURL(file);
  const stop = () => {
    video.removeAttribute("src");
    video.load();
    URL.revokeObjectURL(address);
  };
  video.src = address;
  const plays = await video.play().then(
    () => video.videoWidth > 0,
    () => false,
  );
  if (plays) return stop;
  stop();
  throw fault(
    "This video cannot be played",
    "Choose an MP4 or WebM file that this browser can play.",
  );
}

/** The demo's photos, one after another, swaying as a face before a camera would. */
export async function slideShow(video) {
  const slides = Object.values(await get("samples")).map((src) => html("img", { src }));
  await Promise.all(slides.map((slide) => slide.decode()));
  const canvas = html("canvas", { width: WIDTH, height: HEIGHT });
  const pen = canvas.getContext("2d");
  const start = performance.now();
  const timer = setInterval(() => {
    const time = performance.now() - start;
    const slide = slides[Math.floor(time / SLIDE_MS) % slides.length];
    const zoom = Math.min((0.84 * HEIGHT) / slide.height, 3) * (1 + 0.04 * Math.sin(time / 900));
    pen.resetTransform();
    pen.fillStyle = "#2b2b2b";
    pen.fillRect(0, 0, WIDTH, HEIGHT);
    pen.translate(WIDTH / 2 + 30 * Math.sin(time / 1100), HEIGHT / 2);
    pen.rotate(0.05 * Math.sin(time / 700));
    pen.scale(zoom, zoom);
    pen.drawImage(slide, -slide.width / 2, -slide.height / 2);
  }, 1000 / SLIDE_RATE);
  const stop = await play(video, canvas.captureStream());
  return () => {
    clearInterval(timer);
    stop();
  };
}

async function play(video, stream) {
  const stop = () => {
    for (const track of stream.getTracks()) track.stop();
    video.srcObject = null;
  };
  video.srcObject = stream;
  await video.play().catch((error) => {
    stop();
    throw error;
  });
  return stop;
}
