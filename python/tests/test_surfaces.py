import json
import subprocess
import sys
from pathlib import Path

import pytest

from mindful_harness import Mind

MAIL = "From: billing@paybridge.example\nSubject: Terms\nDate: Mon, 7 Dec 2026 09:00:00 +0000\n\nYour fee rises to 2.9%.\n"


def by_python(mind):
    mind.decide("pay", "Use Paybridge", over=["Coinlane", "cash"], next="sign", confidence=0.5, if_number=["fee > 2.5%"])
    mind.assume("The margin holds", rests_on=["pay"])
    mind.ingest_files("mail.eml")
    seen = [[alert.key, alert.kind, alert.quote] for alert in mind.alerts()]
    seen.append([result.quote for result in mind.recall("rises")])
    mind.keep("pay")
    assert "Paybridge" not in mind.brief()
    return [*seen, [mind.retire("margin holds").status], list(mind.why("pay").alternatives)]


def by_command(program):
    def run(*words):
        return json.loads(subprocess.check_output([program, "--state=command.db", "--json", *words]))

    run("decide", "pay", "Use Paybridge", "--over=Coinlane", "--over=cash", "--next=sign", "--if-number=fee > 2.5%")
    run("assume", "The margin holds", "--rests-on=pay")
    run("ingest", "mail.eml")
    seen = [[alert["key"], alert["kind"], alert["quote"]] for alert in run("alerts")["alerts"]]
    seen.append([result["quote"] for result in run("recall", "rises")["results"]])
    run("keep", "pay")
    return [*seen, [run("retire", "margin holds")["status"]], run("why", "pay")["alternatives"]]


def test_one_scenario_gives_the_same_everywhere(program, built, server):
    Path("mail.eml").write_text(MAIL)
    local = by_python(Mind())
    assert local[0] == ["pay", "tripped", "Your fee rises to 2.9%."] and local[1][1] == "dependency"
    assert by_python(Mind.open(server[0], token=server[1])) == local
    assert by_command(program) == local
    assert json.loads(subprocess.check_output([built / "scenario"])) == local


def test_the_api_keeps_to_its_schema(server):
    pytest.importorskip("schemathesis")
    address, token = server
    Path("mail.eml").write_text(MAIL)
    mind = Mind.open(address, token=token)
    mind.assume("The fee stays", key="0", if_number=["fee > 2.5%"])  # a key that generated requests hit upon
    mind.ingest_files("mail.eml")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    run = subprocess.run(
        [Path(sys.executable).with_name("schemathesis"), "run", f"{address}/api/v1/openapi.json", "--checks", checks]
        + ["-H", f"Authorization: Bearer {token}", "--seed=1", "--max-examples=25", "--phases=coverage,fuzzing", "--no-color"],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
