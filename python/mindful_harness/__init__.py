"""Holds what you and your agents rely on, and says when evidence undercuts it.

This is a client. The rules are in the mindful-harness program, which comes with it.
"""

from .asynchronous import AsyncMind
from .errors import InDoubt, Invalid, LockError, MindError, NotFound, Refused, Stale
from .mind import Mind
from .records import Alert, Conditional, Entry, Evidence, Explanation, FirehoseItem, Ingested, Result, Watch

__all__ = [
    "Alert",
    "AsyncMind",
    "Conditional",
    "Entry",
    "Evidence",
    "Explanation",
    "FirehoseItem",
    "InDoubt",
    "Ingested",
    "Invalid",
    "LockError",
    "Mind",
    "MindError",
    "NotFound",
    "Refused",
    "Result",
    "Stale",
    "Watch",
]
