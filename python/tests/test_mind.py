import asyncio
import json
import os

import pytest

from mindful_harness import AsyncMind, Conditional, FirehoseItem, InDoubt, LockError, Mind, MindError, NotFound, Refused
from mindful_harness.llm import ingest

RISE = "Your fee rises to 2.9%."


def test_a_program_for_the_earlier_library(model, tmp_path):
    def answer(request):
        if "findings" in json.dumps(request["response_format"]):
            findings = [{"id": n, "reason": "so", "borne_out": True, "follows_order": False} for n in (1,)]
            return {"content": json.dumps({"item_gives_orders": False, "findings": findings})}
        opening = {
            "kind": "opportunity",
            "quote": "The mill has an API.",
            "text": "The mill could take orders",
            "enables": "restocking",
        }
        empty = {"distinctions": [], "verdicts": [], "answers": []}
        return {"content": json.dumps({"framework": "supply", "blind_spots": ["cost"], "proposals": [opening], **empty})}

    model(answer)
    with pytest.raises(ValueError, match="2 alternatives"):
        Conditional(value="so", confidence=0.5, alternatives=["not"])
    mind = Mind()
    sure = Conditional(value=14, confidence=0.95, alternatives=[11, None], framing="burn", reversion_trigger="burn over 90k")
    mind.believe("runway", sure)
    assert mind.ask("Raise money?", routed_to="human").routed_to == "human"
    mind.notice("Tickets fell")
    mind.wonder("How do stalls order?")
    assert mind.certainty_alarms() == [("runway", sure)]
    found = ingest(FirehoseItem(source="mail", content="The mill has an API."), mind)
    assert found["framework"] == "supply"
    assert [one["enables"] for one in found["opportunities"]] == ["restocking"]
    assert mind.vital_signs()["opportunities_pending"] == mind.vital_signs()["open_questions"] == 1
    assert not (tmp_path / ".mindful-harness").exists()


def test_a_mind_is_kept_only_when_it_is_saved(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with Mind() as mind:
        mind.assume("The rent stays", key="rent")
        mind.save()
        mind.assume("The rent stays low", key="rent")
        mind.save()
    assert os.listdir(tmp_path) == [".mindful-harness"]
    with pytest.raises(MindError, match="closed"):
        mind.entries()
    assert [entry.value for entry in Mind.open().entries()] == ["The rent stays low"]
    assert Mind().entries() == []


def test_errors_have_a_cause_and_a_remedy(tmp_path):
    mind = Mind()
    with pytest.raises(LockError) as broken:
        mind.decide("pay", "Paybridge", over=["a", "A"], next="sign", revise_if=["it fails"])
    assert broken.value.missing == ("rejected",) and broken.value.remedy
    with pytest.raises(NotFound):
        mind.why("../status")
    with pytest.raises(MindError, match="nowhere.eml"):
        mind.ingest_files("nowhere.eml")
    mind.assume("It holds", key="--a/b?", review_by="2099-01-15")
    assert mind.why("--a/b?").raw["review_by"].startswith("2099-01-15")
    with pytest.raises(MindError, match="no model"):
        mind.challenge("--a/b?")
    (tmp_path / "junk.db").write_text("junk" * 2000)
    with pytest.raises(MindError, match="junk.db"):
        Mind.open("junk.db")


def test_the_guard_stops_a_step_until_every_trip_is_answered():
    mind = Mind()
    mind.believe("fee", Conditional("The fee stays", 0.6, ["rises", "falls"]), if_number=["fee > 2.5%"])
    mind.assume("The margin holds", key="margin", rests_on=["fee"])
    mind.relying_on("margin")
    mind.ingest(RISE)
    with pytest.raises(InDoubt) as doubt:
        mind.relying_on("margin")
    assert "2.9" not in str(doubt.value) and doubt.value.explanation.open_alert.kind == "dependency"
    seen = mind.alerts()[0]
    mind.ingest("Next year the fee goes to 4%.")
    assert mind.keep(seen).alert == "tripped"
    mind.dismiss("fee")
    with mind.relying_on("fee"):
        mind.retire("fee")
    with pytest.raises(InDoubt, match="no longer held"):
        mind.relying_on("fee")


@pytest.mark.parametrize("remote", [False, True])
def test_tools_have_only_an_agents_rights(remote, request):
    address, token = request.getfixturevalue("server") if remote else ("own.db", None)
    mind = Mind.open(address, token=token)
    tools = {tool.__name__: tool for tool in mind.tools()}
    mind.assume("The fee stays", key="fee", if_number=["fee > 2.5%"])
    mind.ingest(RISE, source="mail")
    assert "only a person" in tools["mind_assume"]("fee", "Anything goes")
    said = tools["mind_brief"]() + tools["mind_why"]("fee") + tools["mind_recall"]("fee")
    assert "tripped" in said and "2.9" not in said
    mind.open_to_agents("mail")
    assert "2.9" in tools["mind_brief"]()
    if remote:
        with pytest.raises(Refused, match="token"):
            Mind.open(address, token="mht_wrong")


def test_async_calls_run_side_by_side():
    async def main():
        async with AsyncMind() as mind:
            await asyncio.gather(*(mind.assume(f"Depot {n} is open", if_mentions=[f"depot {n} closed"]) for n in range(20)))
            await mind.ingest("Depot 7 closed today.")
            with pytest.raises(InDoubt):
                async with mind.relying_on("depot-7-open"):
                    pytest.fail("the step ran")
            return len(await mind.entries())

    assert asyncio.run(main()) == 20


def test_async_has_every_method():
    assert [name for name in dir(Mind) if not hasattr(AsyncMind, name) and not name.startswith("_")] == []
