"""One running copy of the program, spoken to a line at a time."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import tempfile
import threading
import weakref
from concurrent.futures import Future
from importlib import metadata
from typing import IO, Any

from .errors import MindError, error_for
from .records import Json


def program() -> str:
    """The one that is named, or else the wheel's own, which is found even if its environment is not active."""
    if named := os.environ.get("MINDFUL_HARNESS_BINARY"):
        return named
    with contextlib.suppress(metadata.PackageNotFoundError):
        for file in metadata.files("mindful-harness") or []:
            if file.name in ("mindful-harness", "mindful-harness.exe") and os.path.isfile(str(file.locate())):
                return str(file.locate())
    if found := shutil.which("mindful-harness"):
        return found
    raise MindError("the mindful-harness program was not found", "install the wheel, or set MINDFUL_HARNESS_BINARY")


class Replies:
    """Hands each answer to whoever waits for it."""

    def __init__(self, output: IO[bytes], errors: IO[bytes]) -> None:
        self.lock = threading.Lock()
        self.waiting: dict[int, Future[Json]] = {}
        self.ended: str | None = None
        threading.Thread(target=self.read, args=(output, errors), daemon=True).start()

    def expect(self, number: int) -> Future[Json]:
        with self.lock:
            if self.ended:
                raise MindError(self.ended)
            return self.waiting.setdefault(number, Future())

    def read(self, output: IO[bytes], errors: IO[bytes]) -> None:
        with output, errors:
            with contextlib.suppress(ValueError):  # a line that was cut short
                for line in output:
                    reply = json.loads(line)
                    self.waiting.pop(reply["id"]).set_result(reply)
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip().removeprefix("mindful-harness: ")
        with self.lock:
            self.ended = said[-2000:] or "the Mind is closed"
            for reply_to in self.waiting.values():
                reply_to.set_exception(MindError(self.ended))


def stop(process: subprocess.Popen[bytes], requests: IO[bytes], owner: int) -> None:
    if os.getpid() != owner:
        return
    with contextlib.suppress(OSError):
        requests.close()
    try:
        process.wait(2)
    except subprocess.TimeoutExpired:  # it is still at work for someone who has gone
        process.terminate()
        process.wait()


class Pipe:
    """Safe for many threads. Settings go by the environment, since anyone on the machine can read arguments."""

    def __init__(self, arguments: list[str], settings: dict[str, str]) -> None:
        errors = tempfile.TemporaryFile()  # noqa: SIM115 (the reader closes it)
        process = subprocess.Popen(
            [program(), "api", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=os.environ | settings,
            start_new_session=True,  # so that Ctrl-C in a notebook interrupts only Python
        )
        assert process.stdin and process.stdout
        self.requests, self.replies, self.owner = process.stdin, Replies(process.stdout, errors), os.getpid()
        self.numbers, self.writing = itertools.count(1), threading.Lock()
        self.close = weakref.finalize(self, stop, process, process.stdin, self.owner)

    def ask(self, **request: Any) -> Json:
        if os.getpid() != self.owner:
            raise MindError("this Mind was opened in another process", "open it again after the fork")
        number = next(self.numbers)
        line = json.dumps({"id": number, **request}, allow_nan=False).encode() + b"\n"
        waiting = self.replies.expect(number)
        with self.writing, contextlib.suppress(OSError, ValueError):  # the reader then says why it has ended
            self.requests.write(line)
            self.requests.flush()
        reply = waiting.result()
        body: Json = reply["body"]
        if reply["status"] != 200:
            raise error_for(reply["status"], body)
        return body

    def command(self, *words: str) -> str:
        done = self.ask(command=words)
        if not done["ok"]:
            raise MindError((done["warnings"] or done["output"]).strip())
        return str(done["output"])
