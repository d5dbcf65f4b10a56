"""The Mind."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from .errors import InDoubt, Invalid
from .pipe import Pipe
from .records import Alert, Conditional, Entry, Evidence, Explanation, Ingested, Json, Result, Watch, as_text
from .tools import tools_for

if TYPE_CHECKING:
    from typing_extensions import Unpack

StrPath = str | os.PathLike[str]


class Mind:
    """Holds entries, reads what arrives, and raises alerts. It is safe for many threads.

    `Mind()` starts empty and is not kept, unless you `save` it. `Mind.open()` is the stored one.
    """

    def __init__(self) -> None:
        self._start(Pipe(["--temporary"], {}))

    @classmethod
    def open(cls, state: StrPath | None = None, *, token: str | None = None, mind: str | None = None) -> Mind:
        """Opens the command's Mind, or else a file, a postgres:// address, or a team's https:// server with a token."""
        given = {"STATE": state, "TOKEN": token, "MIND": mind}
        opened = cls.__new__(cls)
        opened._start(Pipe([], {f"MINDFUL_HARNESS_{name}": os.fspath(value) for name, value in given.items() if value}))
        return opened

    def _start(self, pipe: Pipe, query: Mapping[str, str] | None = None) -> None:
        self._pipe, self._query = pipe, dict(query or {})
        self._given: dict[str, Conditional] = {}
        self.request("GET", "/entries", limit=1)  # so that a Mind which cannot be opened says so now

    def close(self) -> None:
        self._pipe.close()

    def __enter__(self) -> Mind:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def save(self, state: StrPath | None = None) -> None:
        """Merges everything into another Mind: by default the command's, which `Mind.open()` opens."""
        with tempfile.TemporaryDirectory() as folder, Mind.open(state) as target:
            file = os.path.join(folder, "mind.jsonl")
            self._pipe.command("export", file)
            target._pipe.command("import", file)

    def request(self, method: str, path: str, body: Any = None, /, **query: Any) -> Json:
        """Calls any route of the JSON API."""
        return self._pipe.ask(method=method, path=f"{path}?{urlencode(query | self._query)}", body=body)

    def _all(self, path: str, name: str, **query: Any) -> Iterator[Json]:
        page: Json = {"next_offset": 0}
        while "next_offset" in page:
            page = self.request("GET", path, offset=page["next_offset"], limit=200, **query)
            yield from page[name]

    def _hold(self, kind: str, watch: Mapping[str, Any], **fields: Any) -> Entry:
        body = {name: value for name, value in fields.items() if value is not None}
        body |= {"from" if name == "senders" else name: value for name, value in watch.items()}
        return Entry.of(self.request("POST", "/entries", {"kind": kind, **body}))

    def assume(self, sentence: str, *, key: str | None = None, **watch: Unpack[Watch]) -> Entry:
        """Watches a claim that has not been examined. `believe` with its key examines it."""
        return self._hold("assumption", watch, key=key, value=sentence)

    def believe(self, key: str, conditional: Conditional, **watch: Unpack[Watch]) -> Entry:
        """Holds a belief, or revises the one with this key."""
        entry = self._hold(
            "belief",
            watch,
            key=key,
            value=as_text(conditional.value),
            alternatives=[as_text(other) for other in conditional.alternatives],
            confidence=conditional.confidence,
            framing=conditional.framing,
            revise_if=[conditional.reversion_trigger] if conditional.reversion_trigger else [],
        )
        self._given[entry.key] = conditional
        return entry

    def decide(
        self, key: str, choice: str, *, over: list[str], next: str, confidence: float | None = None, **watch: Unpack[Watch]
    ) -> Entry:
        """Records a decision. It needs two rejected options, the next step, and `revise_if` or a tripwire."""
        return self._hold("decision", watch, key=key, value=choice, alternatives=over, next=next, confidence=confidence)

    def ask(self, text: str, routed_to: str = "firehose") -> Entry:
        """Holds an open question, for the firehose, the hands or a human to answer."""
        return self._hold("question", {}, value=text, routed_to=routed_to)

    def notice(self, text: str) -> Entry:
        """Notes something odd. It fades unless it is noticed again."""
        return self._hold("interest", {}, value=text)

    def wonder(self, text: str) -> Entry:
        """Notes something to follow up."""
        return self._hold("curiosity", {}, value=text)

    def ingest(self, text: str, *, source: str = "note", author: str = "", title: str = "") -> Ingested:
        """Reads one item, and says what it has tripped or challenged."""
        return _ingested(self.request("POST", "/items", {"text": text, "source": source, "author": author, "title": title}))

    def ingest_files(self, *paths: StrPath) -> Ingested:
        """Reads files and folders. If one cannot be read, the rest are kept and this raises an error."""
        if not paths:
            raise Invalid("there is nothing to read", "give a file or a folder")
        return _ingested(json.loads(self._pipe.command("ingest", "--json", "--", *map(os.path.abspath, paths))))

    def recall(self, query: str, limit: int = 10) -> list[Result]:
        """Searches entries and items, best first."""
        return [Result.of(found) for found in self.request("GET", "/recall", query=query, limit=limit)["results"]]

    def entries(self) -> list[Entry]:
        """The open entries, oldest first."""
        return [Entry.of(entry) for entry in self._all("/entries", "entries", open="true")]

    def alerts(self) -> list[Alert]:
        """The open alerts, the most pressing first."""
        return [Alert.of(alert) for alert in self._all("/alerts", "alerts")]

    def brief(self) -> str:
        """Today's brief, as the command prints it."""
        return self._pipe.command("brief")

    def why(self, key: str) -> Explanation:
        """One entry, with its open alert and evidence."""
        why = self.request("GET", "/entries/" + quote(key, safe="").replace(".", "%2E"))
        alert = Alert.of(why["open_alert"]) if "open_alert" in why else None
        return Explanation.of(why, open_alert=alert, evidence=[Evidence.of(found) for found in why["evidence"] or []])

    def vital_signs(self) -> dict[str, float]:
        return dict(self.request("GET", "/vitals")["vital_signs"])

    def certainty_alarms(self) -> list[tuple[str, Conditional]]:
        """What is held at 0.9 or more and not yet examined, by key."""
        return [(entry["key"], self._conditional(entry)) for entry in self._all("/alarms", "alarms")]

    def _conditional(self, entry: Json) -> Conditional:
        given = self._given.get(entry["key"])
        typed = {as_text(value): value for value in [given.value, *given.alternatives]} if given else {}
        value, *others = (typed.get(text, text) for text in [entry["value"], *entry["alternatives"]])
        trigger = "; ".join(entry.get("revise_if", [])) or None
        return Conditional(value, entry["confidence"], others, entry.get("framing", ""), trigger)

    def _answer(self, action: str, what: Alert | str, **fields: str) -> Entry:
        about = {"key": what} if isinstance(what, str) else {"key": what.key, "covers": what.covers}
        return Entry.of(self.request("POST", "/responses", {"action": action, **about, **fields}))

    def keep(self, what: Alert | str, reason: str = "") -> Entry:
        """Says that an entry still holds. Given an alert and not a key, an answer closes nothing that came since."""
        return self._answer("keep", what, reason=reason)

    def dismiss(self, what: Alert | str, reason: str = "") -> Entry:
        """Says that an alert is beside the point."""
        return self._answer("dismiss", what, reason=reason)

    def snooze(self, what: Alert | str, until: str = "7d") -> Entry:
        """Puts an alert off until a date, or for a length such as 3d."""
        return self._answer("snooze", what, until=until)

    def retire(self, what: Alert | str, reason: str = "") -> Entry:
        """Stops holding an entry, and flags what rests on it."""
        return self._answer("retire", what, reason=reason)

    def challenge(self, key: str) -> Json:
        """Sets your model and two critics on an entry, and returns their run."""
        return self.request("POST", "/challenge", {"key": key})

    def relying_on(self, *keys: str) -> contextlib.AbstractContextManager[None]:
        """Raises InDoubt, at once, if an entry is tripped or challenged, rests on one that is, or has been given up."""
        for key in keys:
            why = self.why(key)
            state = why.open_alert.kind if why.open_alert else ""
            if why.status == "retired" or why.raw.get("outcome") is False:
                doubt = InDoubt(f"{why.key!r} is no longer held", "do not build on it")
            elif state in ("tripped", "challenged", "dependency"):
                doubt = InDoubt(f"{why.key!r} is in doubt ({state})", "a person has to answer its alert first")
            else:
                continue
            doubt.explanation = why
            raise doubt
        return contextlib.nullcontext()

    def open_to_agents(self, source: str) -> None:
        """Lets agents read a source. Until then they get none of its text, and no alert from it on their own entries."""
        self._pipe.command("agents", "allow", "--", source)

    def tools(self) -> list[Callable[..., str]]:
        """Plain functions for any framework's agent. They act with an agent's rights, whatever yours are."""
        agent = Mind.__new__(Mind)
        agent._start(self._pipe, {"as": "agent"})
        return tools_for(agent)


def _ingested(raw: Json) -> Ingested:
    def evidence(found: Sequence[Json] | None) -> list[Evidence]:
        return [Evidence.of(one) for one in found or []]

    return Ingested.of(raw, tripped=evidence(raw.get("tripped")), challenged=evidence(raw.get("judged", {}).get("challenged")))
