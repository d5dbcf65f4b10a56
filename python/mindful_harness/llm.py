"""Has your model read an item."""

from typing import Any

from .mind import Mind
from .records import FirehoseItem, as_text

PLURALS = {
    "belief": "beliefs",
    "knowledge": "knowledge",
    "question": "questions",
    "interest": "interests",
    "curiosity": "curiosities",
    "opportunity": "opportunities",
    "idea": "ideas",
}


def ingest(item: FirehoseItem, mind: Mind) -> dict[str, Any]:
    """Stores the item, has the model read it, and applies what passes the checks.

    The result has `framework`, `blind_spots`, `distinctions`, `rejections`, a list for each kind of entry
    that it drew from the item, and `evidence` for how the item bears on what was held.
    """
    read = mind.request("POST", "/distill", {"text": as_text(item.content), "source": item.source})
    findings: dict[str, Any] = {name: [] for name in [*PLURALS.values(), "evidence"]}
    for effect in read["applied"] or []:
        if effect["did"] in ("made", "merged", "revised"):
            entry = mind.why(effect["key"]).raw
            details = {
                name: entry[name] for name in ("value", "alternatives", "confidence", "enables", "connects") if name in entry
            }
            findings[PLURALS[effect["kind"]]].append(effect | details)
        else:
            findings["evidence"].append(effect)
    return read | findings
