"""Tests the browser build in headless Chromium. `./dev test browser` builds it and runs this."""

import argparse
import base64
import gzip
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator

from chromium import Page, browser
from server import PAGES

NAMES = {"gles": "WebGL2", "webgpu": "WebGPU"}
WIDTH, HEIGHT = 640, 360
MOST_MINIMAL_BYTES = 300_000


def verdict(name: str, passed: bool, detail: str) -> str:
    return f"{'pass' if passed else 'fail'} {name} {detail}"


def minimal(page: Page) -> Iterator[str]:
    page.open("minimal.html")
    text = page.wait_for_text("output", "")
    yield verdict("minimal.draws_and_reads", text == "The middle is 255 102 0.", text)
    size = len(gzip.compress((PAGES / "minimal.wasm").read_bytes()))
    yield verdict("minimal.is_small", size < MOST_MINIMAL_BYTES, f"{size} bytes of gzipped wasm")


def pixel_of(x: float, y: float, z: float) -> dict[str, int]:
    """Where the demo's camera, 12 away along +Z, first shows a point."""
    scale = HEIGHT / 2 / (0.42 * (12 - z))
    return {"x": int(WIDTH / 2 + x * scale), "y": int(HEIGHT / 2 - y * scale)}


def screen_color(page: Page, x: int, y: int) -> list[int]:
    """What the user sees at a pixel, decoded by the browser."""
    clip = {"x": x, "y": y, "width": 1, "height": 1, "scale": 1}
    script = f"""createImageBitmap(new Blob([Uint8Array.fromBase64('{screenshot(page, clip=clip)}')])).then(image => {{
        const context = new OffscreenCanvas(1, 1).getContext('2d');
        context.drawImage(image, 0, 0);
        return [...context.getImageData(0, 0, 1, 1).data];
    }})"""
    return list(
        page.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)["result"]["value"]
    )


def screenshot(page: Page, **options: object) -> str:
    return str(page.call("Page.captureScreenshot", **options)["data"])


def demo(page: Page, backend: str) -> Iterator[str]:
    """The page is not told which back end to use: for WebGL2, the browser has no WebGPU."""
    page.call("Emulation.setDeviceMetricsOverride", width=WIDTH, height=HEIGHT, deviceScaleFactor=1, mobile=False)
    page.open("demo.html")
    chosen = page.wait_for_text("backend", "Web")
    yield verdict("demo.chooses_its_back_end", chosen == NAMES[backend], chosen)

    for sphere, point in {1: (-5, 2.5, 1), 15: (5, -2.5, 1), 8: (0, 0.6, 0.8)}.items():
        page.call("Input.dispatchMouseEvent", type="mouseMoved", **pixel_of(*point))
        text = page.wait_for_text("pick", f"sphere {sphere} ")
        picked = [float(number) for number in re.findall(r"-?\d+\.\d+", text)]
        yield verdict(f"demo.picks_sphere_{sphere}", math.dist(picked, point) < 0.05, text)
    (PAGES.parent / f"demo-{backend}.png").write_bytes(base64.b64decode(screenshot(page)))
    page.call("Input.dispatchMouseEvent", type="mouseMoved", x=5, y=5)
    text = page.wait_for_text("pick", "the sky")
    yield verdict("demo.says_how_long_an_answer_took", re.search(r"in [1-9]\d* frame", text) is not None, text)

    text = page.wait_for_text("exposure", "")
    yield verdict("demo.meters_its_exposure", 0 < abs(float(text.split()[0])) < 2, text)
    sky, lacquer = screen_color(page, WIDTH - 5, 5), screen_color(page, **pixel_of(5, -2.5, 1))
    yield verdict("demo.is_shown_upright", sky[2] > sky[0] and lacquer[0] > 2 * lacquer[2], f"{sky} {lacquer}")


def results(backend: str, filters: list[str]) -> Iterator[str]:
    with browser(webgpu=backend == "webgpu") as page:
        yield from page.output_of("conformance", backend, *filters)
        if not filters or "live" in filters:
            yield from page.output_of("live", backend)
        if not filters or "minimal" in filters:
            yield from minimal(page)
        if not filters or "demo" in filters:
            yield from demo(page, backend)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=NAMES)
    parser.add_argument("--verbose", action="store_true", help="also print what passes")
    parser.add_argument("filters", nargs="*", help="part of a conformance check's name, or live, minimal or demo")
    options = parser.parse_args()

    all_passed = True
    for backend in [options.backend] if options.backend else NAMES:
        counts: Counter[str] = Counter()
        for line in results(backend, options.filters):
            counts[line.split(" ")[0]] += 1
            if options.verbose or not line.startswith("pass "):
                print(line, flush=True)
        print(f"{NAMES[backend]}: {counts['pass']} passed, {counts['fail']} failed, {counts['skip']} skipped")
        all_passed &= counts["pass"] > 0 and counts["fail"] == 0
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
