import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    subprocess.run(["go", "build", "-o", folder, "./cmd/mindful-harness", "./python/tests/scenario"], cwd=CHECKOUT, check=True)
    return folder


@pytest.fixture(autouse=True)
def program(built, tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("MINDFUL_HARNESS_", "OPENAI_", "ANTHROPIC_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    program = str(built / "mindful-harness")
    settings = {"MINDFUL_HARNESS_BINARY": program, "MINDFUL_HARNESS_MEANING": "off", "CLAUDE_BINARY": "no-such-claude"}
    for name, value in (settings | {"HOME": str(tmp_path), "PYTHONPATH": str(CHECKOUT / "python")}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    return program


@pytest.fixture
def server(program):
    """A team's server, and an admin's token."""
    made = subprocess.check_output([program, "--state=team.db", "token", "create", "ana", "--role=admin"], text=True)
    command = [program, "--state=team.db", "serve", "--listen=127.0.0.1:0", "--rate=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        address = next(found[0] for line in process.stdout if (found := re.search(r"http://127.0.0.1:\d+", line)))
        threading.Thread(target=process.stdout.read, daemon=True).start()
        yield address, re.search(r"mht_\S+", made)[0]
        process.terminate()


@pytest.fixture
def model(monkeypatch):
    """Starts a loopback chat-completions server, whose messages come from a function of the request."""

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                finish = "tool_calls" if "tool_calls" in message else "stop"
                choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", **message}}
                usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
                reply = {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": usage}
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

        started.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=started[-1].serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{started[-1].server_port}/v1"
        ours = {"PROVIDER": "openai", "BASE_URL": address, "INGESTION_MODEL": "m", "HANDS_MODEL": "m"}
        theirs = {"OPENAI_BASE_URL": address, "OPENAI_API_KEY": "none", "MODEL": "m"}
        for name, value in ({"MINDFUL_HARNESS_" + name: value for name, value in ours.items()} | theirs).items():
            monkeypatch.setenv(name, value)

    started = []
    yield start
    for one in started:
        one.shutdown()
