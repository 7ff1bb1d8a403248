"""Prints the main thread's time for one pick, beside that of a blocking readPixels under the same drawing."""

import sys

from chromium import browser

if __name__ == "__main__":
    with browser() as page:
        rows = [row for backend in ("gles", "webgpu") for row in page.output_of("pick-times", backend)]
    head = "| Back end | Shader steps a pixel | Picker | `readPixels` | Ratio | WebGL2 fence by hand |"
    print(head, "|---|--:|--:|--:|--:|--:|", *rows, sep="\n")
    sys.exit(any(row.startswith("fail") for row in rows))
