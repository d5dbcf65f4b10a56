"""Times `believe` and `recall` from Python against the command. Run it with the package installed."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from mindful_harness import Conditional, Mind
from mindful_harness.pipe import program

MOST_RATIO, RUNS = 1.5, 9


def times(call: Callable[[int], object]) -> list[float]:
    taken = []
    for run in range(RUNS):
        start = time.perf_counter()
        call(run)
        taken.append(1000 * (time.perf_counter() - start))
    return taken


def compare(name: str, from_python: list[float], by_command: list[float]) -> bool:
    ours, theirs = statistics.median(from_python), statistics.median(by_command)
    print(f"{name}: {ours:.0f} ms (first call {from_python[0]:.0f}) against {theirs:.0f} ms: {ours / theirs:.2f} times")
    return ours <= MOST_RATIO * theirs


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:

        def command(*words: str) -> None:
            subprocess.run([program(), "--state", f"{folder}/command.db", *words], check=True, capture_output=True)

        for name in ("python", "command"):
            with Mind.open(f"{folder}/{name}.db") as mind:
                mind.request("POST", "/items", [{"text": f"Depot {n} ships {n * 7} crates of rye a week."} for n in range(50)])
        with Mind.open(f"{folder}/python.db") as mind:
            held = compare(
                "believe",
                times(lambda n: mind.believe(f"k{n}", Conditional(f"Depot {n} stays open", 0.5, ["closes", "moves"]))),
                times(lambda n: command("believe", f"k{n}", f"Depot {n} stays open", "--alt=closes", "--alt=moves")),
            )
            return held & compare(
                "recall", times(lambda n: mind.recall(f"depot {n} rye")), times(lambda n: command("recall", f"depot {n} rye"))
            )


if __name__ == "__main__":
    sys.exit(not main())
