"""The Mind for asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, TypeVar

from .mind import Mind, StrPath

P = ParamSpec("P")
T = TypeVar("T")


def _awaited(method: Callable[Concatenate[Mind, P], T]) -> Callable[Concatenate[AsyncMind, P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    async def call(self: AsyncMind, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(method, self.plain, *args, **kwargs)

    return call


class AsyncMind:
    """Has the methods of Mind, to be awaited. Calls run side by side."""

    def __init__(self, plain: Mind | None = None) -> None:
        self.plain = plain or Mind()

    @classmethod
    async def open(cls, state: StrPath | None = None, *, token: str | None = None, mind: str | None = None) -> AsyncMind:
        return cls(await asyncio.to_thread(Mind.open, state, token=token, mind=mind))

    async def __aenter__(self) -> AsyncMind:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @contextlib.asynccontextmanager
    async def relying_on(self, *keys: str) -> AsyncIterator[None]:
        """For `async with`."""
        await asyncio.to_thread(self.plain.relying_on, *keys)
        yield

    def tools(self) -> list[Callable[..., str]]:
        return self.plain.tools()

    save = _awaited(Mind.save)
    request = _awaited(Mind.request)
    assume = _awaited(Mind.assume)
    believe = _awaited(Mind.believe)
    decide = _awaited(Mind.decide)
    ask = _awaited(Mind.ask)
    notice = _awaited(Mind.notice)
    wonder = _awaited(Mind.wonder)
    ingest = _awaited(Mind.ingest)
    ingest_files = _awaited(Mind.ingest_files)
    recall = _awaited(Mind.recall)
    entries = _awaited(Mind.entries)
    alerts = _awaited(Mind.alerts)
    brief = _awaited(Mind.brief)
    why = _awaited(Mind.why)
    vital_signs = _awaited(Mind.vital_signs)
    certainty_alarms = _awaited(Mind.certainty_alarms)
    keep = _awaited(Mind.keep)
    dismiss = _awaited(Mind.dismiss)
    snooze = _awaited(Mind.snooze)
    retire = _awaited(Mind.retire)
    challenge = _awaited(Mind.challenge)
    open_to_agents = _awaited(Mind.open_to_agents)
    close = _awaited(Mind.close)
