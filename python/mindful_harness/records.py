"""What goes into a Mind and comes out of it. Fields have the names of the JSON API, whose whole answer is in `raw`."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypedDict, TypeVar

from .errors import LockError

Json = dict[str, Any]
R = TypeVar("R", bound="Record")


def as_text(value: Any) -> str:
    """A Mind holds text, so any other value is held as its JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


@dataclass
class Conditional:
    """A claim, held beside other readings of the same evidence."""

    value: Any
    confidence: float = 0.5
    alternatives: list[Any] = field(default_factory=list)
    framing: str = ""
    reversion_trigger: str | None = None

    def __post_init__(self) -> None:
        # Checked here too, so that one cannot be built before there is a Mind to refuse it.
        if isinstance(self.alternatives, str) or len(self.alternatives) < 2:
            raise LockError("a claim needs 2 alternatives", "add another reading of the same evidence", ["alternatives"])


@dataclass
class FirehoseItem:
    """Something that has arrived, for a model to read."""

    source: str
    content: Any


class Watch(TypedDict, total=False):
    """What should bring an entry back. A revision keeps what it does not give."""

    if_mentions: list[str]
    if_number: list[str]
    if_event: list[str]
    senders: list[str]
    cues: list[str]
    revise_if: list[str]
    rests_on: list[str]
    cites: list[str]
    stakes: list[str]
    review_by: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Record:
    raw: Json = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls: type[R], raw: Mapping[str, Any], **converted: Any) -> R:
        given = {f.name: raw[f.name] for f in fields(cls) if raw.get(f.name) is not None}
        return cls(**(given | converted), raw=dict(raw))


@dataclass(frozen=True, kw_only=True)
class Entry(Record):
    key: str
    kind: str
    value: str
    status: str
    alternatives: Sequence[str] = ()
    confidence: float | None = None
    routed_to: str | None = None
    alert: str | None = None
    warnings: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Evidence(Record):
    """A quote that bears on an entry. It is untrusted text."""

    key: str
    label: str
    quote: str = ""
    author: str = ""
    item: int | None = None


@dataclass(frozen=True, kw_only=True)
class Alert(Record):
    key: str
    kind: str
    value: str
    why: str
    quote: str
    covers: Sequence[str]
    resting_on_it: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Explanation(Entry):
    open_alert: Alert | None = None
    evidence: Sequence[Evidence] = ()
    resting_on_it: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Ingested(Record):
    added: int
    updated: int
    known: int
    tripped: Sequence[Evidence] = ()
    challenged: Sequence[Evidence] = ()


@dataclass(frozen=True, kw_only=True)
class Result(Record):
    kind: str
    id: int | str
    quote: str
    score: float
