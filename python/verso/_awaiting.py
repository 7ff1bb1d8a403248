"""The coroutines behind `await`. A device has nothing that an event loop could watch, so they poll it."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine, Generator
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from ._native_device import Readback, _Request

Output = TypeVar("Output")

EAGER_TRIES = 16  # Most reads end within a few turns of the loop, which is sooner than its shortest sleep.
PAUSE_SECONDS = 0.001


async def until_ready(read: Readback | _Request) -> None:
    tries = 0
    while not read.ready():
        tries += 1
        await asyncio.sleep(0 if tries <= EAGER_TRIES else PAUSE_SECONDS)


async def ticket_with_bytes(ticket: Readback) -> Readback:
    await until_ready(ticket)
    ticket.bytes()  # Raises the reason, if it has none.
    return ticket


async def resolved(request: _Request, output: Output) -> Output:
    try:
        await until_ready(request)
        request.finish()
    finally:
        request.cancel()  # Dropping it would not do, since a traceback may keep it.
    return output


class Resolving(Coroutine[Any, None, Output]):
    """`resolved`, which would not reach its `finally` if it were canceled before its first step."""

    def __init__(self, request: _Request, output: Output) -> None:
        self._request, self._steps = request, resolved(request, output)

    def __await__(self) -> Generator[Any, None, Output]:
        return self._steps.__await__()

    def send(self, value: None) -> Any:
        return self._steps.send(value)

    def throw(self, *error: Any) -> Any:
        self._request.cancel()
        return self._steps.throw(*error)

    def close(self) -> None:
        self._request.cancel()
        self._steps.close()
