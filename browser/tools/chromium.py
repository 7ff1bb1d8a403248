"""Drives headless Chromium through its debugging pipe, with software WebGL2 and WebGPU and no network."""

import contextlib
import json
import os
import select
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from server import serving

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-dev-shm-usage",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # Chromium will not start as root otherwise.
]
# A WebGPU canvas reaches the page only if the compositor runs on Vulkan too.
WEBGPU_FLAGS = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader"]
PATIENCE_SECONDS = 120


class Page:
    """The browser's one tab."""

    def __init__(self, commands: int, replies: int, address: str) -> None:
        self.commands, self.replies, self.address = commands, replies, address
        self.unread = b""
        self.last_id = 0
        self.session: dict[str, str] = {}
        self.printed: deque[str] = deque()
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        self.call("Runtime.enable")

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            if not select.select([self.replies], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError(f"Chromium said nothing for {PATIENCE_SECONDS} s")
            if not (chunk := os.read(self.replies, 1 << 20)):
                raise EOFError("Chromium has stopped")
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") == "Runtime.consoleAPICalled":
            self.printed.append(" ".join(str(part.get("value")) for part in message["params"]["args"]))
        if message.get("method") == "Runtime.exceptionThrown":
            details = message["params"]["exceptionDetails"]
            raise RuntimeError(f"The page threw: {details.get('exception', {}).get('description', details)}")
        return message

    def call(self, method: str, **parameters: object) -> Any:
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": parameters, **self.session}
        os.write(self.commands, json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def open(self, path: str) -> None:
        self.call("Page.navigate", url=f"{self.address}/{path}")

    def output_of(self, *arguments: str) -> Iterator[str]:
        """Runs the test program, and gives its lines as it prints them."""
        self.printed.clear()
        self.open("tests.html?" + "&".join(arguments))
        while True:
            while not self.printed:
                self.receive()
            if (line := self.printed.popleft()) == "done":
                return
            yield line

    def wait_for_text(self, element: str, start: str) -> str:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            expression = f"document.getElementById('{element}')?.textContent ?? ''"
            text = str(self.call("Runtime.evaluate", expression=expression)["result"]["value"])
            if text and text.startswith(start):
                return text
            if time.monotonic() > deadline:
                raise TimeoutError(f"#{element} says '{text}', not '{start}...'")
            time.sleep(0.05)


@contextlib.contextmanager
def browser(webgpu: bool = True) -> Iterator[Page]:
    its_input, commands = os.pipe()
    replies, its_output = os.pipe()
    with serving() as address, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium expects the pipe at descriptors 3 and 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        command = [*shell, "chromium", *FLAGS, *(WEBGPU_FLAGS if webgpu else []), f"--user-data-dir={profile}"]
        process = subprocess.Popen(command, stdin=its_input, stdout=its_output)
        os.close(its_input)
        os.close(its_output)
        try:
            yield Page(commands, replies, address)
        finally:
            process.terminate()
            process.wait()
            os.close(commands)
            os.close(replies)
