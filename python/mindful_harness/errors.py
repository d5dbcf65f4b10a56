"""What can go wrong, each with its cause and remedy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .records import Explanation


class MindError(Exception):
    """The base of every error here."""

    def __init__(self, cause: str, remedy: str = "", missing: Sequence[str] = ()) -> None:
        super().__init__(cause, remedy, tuple(missing))
        self.cause, self.remedy, self.missing = cause, remedy, tuple(missing)

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}" if self.remedy else self.cause


class Invalid(MindError, ValueError):
    """The input cannot be used."""


class LockError(Invalid):
    """An entry lacks what it must have. `missing` names the fields."""


class NotFound(MindError, LookupError):
    """There is no such entry or item."""


class Refused(MindError):
    """The caller has no right to do that."""


class Stale(MindError):
    """The entry has changed since it was read."""


class InDoubt(MindError):
    """A step relies on an entry that may not hold.

    The message quotes no mail, since frameworks pass it to a model. `explanation` has the evidence.
    """

    explanation: Explanation


def error_for(status: int, problem: dict[str, Any]) -> MindError:
    kinds = {400: LockError if problem.get("missing") else Invalid, 403: Refused, 404: NotFound, 409: Stale, 413: Invalid}
    return kinds.get(status, MindError)(problem["cause"], problem["remedy"], problem.get("missing", ()))
