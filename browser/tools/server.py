"""Serves the browser build to this machine alone. `./dev demo` runs this."""

import contextlib
import functools
import http.server
import threading
from collections.abc import Iterator
from pathlib import Path

PAGES = Path(__file__).resolve().parents[2] / "build/browser/bin"


class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        # Verso needs neither of these. They give a page the browser's precise clock.
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextlib.contextmanager
def serving() -> Iterator[str]:
    """Gives the address, on a free port."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=PAGES)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


if __name__ == "__main__":
    with serving() as address, contextlib.suppress(KeyboardInterrupt):
        print(f"Open {address}/demo.html. Ctrl+C stops the server.", flush=True)
        threading.Event().wait()
