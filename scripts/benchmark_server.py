"""Time ``eigenfaces serve`` against its targets, and print a table.

DATA holds lfw/, caltech/ and video/ (see datasets/README.md). It needs Chromium and the `test`
extra, and takes about a minute. The browser shares the machine's cores with the server.
"""

import argparse
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in the server, so that both sides are alike
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")

from playwright.sync_api import Page, sync_playwright

import eigenfaces as ef
from bench.serving import Served, camera_arguments, serving

PEOPLE, CLIENTS, SECONDS, SLOW_NETWORK_MS = 1000, 8, 10, 200

# It goes to the People screen, and notes the end of each frame until all the cards are drawn.
_TIME_THE_LIST = """async (people) => {
  const [start, times] = [performance.now(), []];
  location.hash = "people";
  for (let cards = 0; cards < people; ) {
    await new Promise(requestAnimationFrame);
    if (cards) times.push(performance.now() - start);
    cards = document.querySelectorAll(".person").length;
  }
  await new Promise(requestAnimationFrame);
  return [...times, performance.now() - start];
}"""


def row(work: str, measured: str, target: str) -> None:
    print(f"| {work} | {measured} | {target} |", flush=True)


def fill(gallery: ef.Gallery, data: Path) -> None:
    """Enroll the person in the clips, and people of LFW until there are enough."""
    with ef.open_video(data / "video" / "one-person-a.mkv") as video:
        gallery.enroll("signer", list(video)[::22])
    folders = iter(sorted((data / "lfw").iterdir()))
    while missing := PEOPLE - len(gallery.people()):
        chosen = [next(folders) for _ in range(missing)]
        gallery.enroll_people({each.name: min(each.iterdir()) for each in chosen}, skip_bad=True)


def time_identify(server: Served, gallery: ef.Gallery, photos: list[bytes]) -> None:
    """The two sides take turns on each photo, and each request has a connection of its own."""
    library, http = [], []
    for photo in photos:
        start = time.perf_counter()
        gallery.identify(photo)
        middle = time.perf_counter()
        assert server.call("POST", "identify", photo).status == 200
        library.append(1e3 * (middle - start))
        http.append(1e3 * (time.perf_counter() - middle))
    extra = median(ours - theirs for ours, theirs in zip(http, library, strict=True))
    times = f"{median(http):.1f} ms against {median(library):.1f} ms"
    row("`/api/identify`, beyond the library", f"{extra:.1f} ms ({times})", "10 ms")


def time_people(server: Served, page: Page) -> None:
    calls, screens = [], []
    for _ in range(5):
        start = time.perf_counter()
        assert len(server.call("GET", "people").json) == PEOPLE
        calls.append(1e3 * (time.perf_counter() - start))
        page.goto(server.address)
        page.get_by_role("button", name="Start the camera").wait_for()
        frames = page.evaluate(_TIME_THE_LIST, PEOPLE)
        screens.append((frames[0], frames[-1], max(b - a for a, b in pairwise([0, *frames]))))
        page.wait_for_timeout(1000)
    first, whole, stall = map(median, zip(*screens, strict=True))
    times = (
        f"{median(calls):.0f} ms from the API; on screen in {first:.0f} ms, and all in "
        f"{whole:.0f} ms, with no frame over {stall:.0f} ms"
    )
    row(f"{PEOPLE:,} people listed", times, "no pause")


def time_live(server: Served, page: Page) -> None:
    """The page's own figures: frames answered, and the time from a frame's showing to its boxes."""
    page.goto(server.address)
    page.get_by_role("button", name="Start the camera").click()
    page.locator(".box.known").wait_for()
    row("live, 640×480", _read_rates(page), "25 frames/s, 100 ms")
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    slow = {"latency": SLOW_NETWORK_MS, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", {"offline": False, **slow})
    row(f"the same, {SLOW_NETWORK_MS} ms away", _read_rates(page), "no growing delay")


def _read_rates(page: Page) -> str:
    page.wait_for_timeout(1500)
    readings = []
    for _ in range(SECONDS):
        page.wait_for_timeout(1000)
        readings.append([int(n) for n in re.findall(r"\d+", page.inner_text(".rate"))])
    rates, delays = zip(*readings, strict=True)
    worst = f"worst second: {min(rates)}, {max(delays)} ms"
    return f"{median(rates):.0f} frames/s, {median(delays):.0f} ms behind ({worst})"


def time_clients(server: Served, gallery: ef.Gallery, photos: list[bytes]) -> None:
    """Each client enrolls its share of the photos, and identifies each one after that."""

    def client(number: int) -> tuple[int, int]:
        name, failed, added = f"client {number}", 0, 0
        for photo in photos[number::CLIENTS]:
            enrolled = server.call("POST", "enroll", photo, name=name)
            failed += (enrolled.status != 200) + (
                server.call("POST", "identify", photo).status != 200
            )
            added += enrolled.status == 200
        return failed, added - len(gallery.faces(name))

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        failed, lost = map(sum, zip(*pool.map(client, range(CLIENTS)), strict=True))
    rate = 2 * len(photos) / (time.perf_counter() - start)
    outcome = f"{2 * len(photos)} requests, {rate:.0f} a second; {failed} failed, {lost} faces lost"
    row(f"{CLIENTS} clients enrolling and identifying", outcome, "nothing lost")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    photos = [file.read_bytes() for file in sorted(data.glob("caltech/*/*"))[:160]]
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        fill(gallery := ef.Gallery(Path(scratch, "gallery.db")), data)
        camera = camera_arguments(data / "video" / "one-person-b.mkv", Path(scratch))
        print("| work | measured | target |\n| --- | --- | --- |")
        with serving("--no-open", "--gallery", gallery.path, stderr=subprocess.DEVNULL) as server:
            time_identify(server, gallery, photos)
            program = shutil.which("chromium") or shutil.which("google-chrome")
            with playwright.chromium.launch(executable_path=program, args=camera) as browser:
                page = browser.new_page(permissions=["camera"])
                time_people(server, page)
                time_live(server, page)
            time_clients(server, gallery, photos)


if __name__ == "__main__":
    main()
