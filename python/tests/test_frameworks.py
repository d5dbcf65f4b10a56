import json
import subprocess
import sys
from pathlib import Path

import pytest


def treasurer(request):
    """Acts only on what the tools have told it."""
    told = [json.dumps(message["content"]) for message in request["messages"] if message["role"] == "tool"]

    def call(name, **arguments):
        function = {"name": name, "arguments": json.dumps(arguments)}
        return {"content": None, "tool_calls": [{"id": f"call{len(told)}", "type": "function", "function": function}]}

    if not told:
        return call("mind_brief")
    if "Paid" in told[-1]:
        return {"content": "I paid through Paybridge."}
    if "Stopped" in told[-1]:
        return {"content": "I held back" + (", as the fee is now 2.9%." if "2.9%" in told[0] else ".")}
    if not any("stays at 1.9%" in text for text in told):
        return call("mind_assume", key="fee", sentence="The Paybridge fee stays at 1.9%", if_number="fee > 2.5%", if_mentions="")
    return call("pay_with_paybridge")


@pytest.mark.parametrize(("example", "framework"), [("langgraph_agent.py", "langgraph"), ("openai_agent.py", "agents")])
def test_the_next_run_changes_course(example, framework, model):
    pytest.importorskip(framework)
    model(treasurer)
    printed = subprocess.check_output([sys.executable, Path(__file__).parents[1] / "examples" / example], text=True)
    assert printed == "First run: I paid through Paybridge.\nSecond run: I held back, as the fee is now 2.9%.\n"
