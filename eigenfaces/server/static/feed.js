/**
 * Sending a playing video's frames to the server. One frame is under way at a time and the next is
 * always the newest, so a slow server drops frames and never falls behind.
 */

import { call, post } from "./api.js";
import { bytesOf, html } from "./face_space.js";
import { WIDTH } from "./sources.js";

const JPEG_QUALITY = 0.85;

/**
 * Feed one session, until the function that this returns is called.
 *
 * `session` and `frameQuery()` are the parameters of the two routes. `onFrame` gets each answer,
 * the size of its frame, and the milliseconds since the browser showed that frame.
 */
export function feed(video, { session, frameQuery, onFrame, onError }) {
  const pen = html("canvas").getContext("2d", { alpha: false, willReadFrequently: true });
  let stopped = false;
  let shownAt = null;
  let wake = () => {};
  let route = null;

  function onVideoFrame(_, { presentationTime }) {
    shownAt = presentationTime;
    wake();
    if (!stopped) video.requestVideoFrameCallback(onVideoFrame);
  }

  /** `toBlob` would wait for the page to be idle, which costs more than the encoding does. */
  function encode() {
    const zoom = Math.min(WIDTH / Math.max(video.videoWidth, video.videoHeight), 1);
    const [width, height] = [video.videoWidth, video.videoHeight].map((side) =>
      Math.round(zoom * side),
    );
    if (pen.canvas.width !== width || pen.canvas.height !== height)
      Object.assign(pen.canvas, { width, height });
    pen.drawImage(video, 0, 0, width, height);
    return bytesOf(pen.canvas.toDataURL("image/jpeg", JPEG_QUALITY).split(",")[1]);
  }

  const open = async () => `live/${(await post("live", session)).id}`;
  const close = () => route && call("DELETE", route, {}, null, { keepalive: true }).catch(() => {});

  async function run() {
    route = await open();
    while (!stopped) {
      if (shownAt === null) {
        await new Promise((resolve) => {
          wake = resolve;
        });
        continue;
      }
      const since = shownAt;
      shownAt = null;
      try {
        const answer = await post(route, frameQuery(), encode());
        if (!stopped) onFrame(answer, pen.canvas, performance.now() - since);
      } catch (error) {
        if (error.status !== 404) throw error;
        route = await open(); // the session expired while this tab was hidden
      }
    }
  }

  addEventListener("pagehide", close);
  video.requestVideoFrameCallback(onVideoFrame);
  run()
    .catch((error) => stopped || onError(error))
    .finally(() => {
      removeEventListener("pagehide", close);
      close();
    });
  return () => {
    stopped = true;
    wake();
  };
}
