"""Time, under ONNX Runtime in float32, the inputs that the Go program saved.

Needs numpy, onnxruntime and tokenizers, and ONNX exports of the two models:

    go run ./bench/meaning -save inputs.json
    python bench/meaning/onnx_runtime.py inputs.json \\
        embedder.onnx embedder/tokenizer.json judge.onnx judge/tokenizer.json
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

# Inputs of like length go together, so little is padding.
BATCH = 8


def measure(what: str, model: str, sequences: list[list[int]]) -> None:
    """Print the cost of a run on one thread, which spends nothing on spinning."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    started = time.process_time()
    session = onnxruntime.InferenceSession(model, options)
    run(session, sequences[:1])
    loaded = time.process_time()
    ordered = sorted(sequences, key=len)
    for first in range(0, len(ordered), BATCH):
        run(session, ordered[first : first + BATCH])
    print(
        f"{what}: {len(sequences)} inputs, {sum(map(len, sequences))} tokens, "
        f"{time.process_time() - loaded:.2f} CPU s, "
        f"after {loaded - started:.2f} to load and run 1"
    )


def run(session: onnxruntime.InferenceSession, batch: list[list[int]]) -> None:
    """Pad a batch and run it."""
    ids = np.zeros((len(batch), max(map(len, batch))), np.int64)
    mask = np.zeros_like(ids)
    for row, sequence in enumerate(batch):
        ids[row, : len(sequence)] = sequence
        mask[row, : len(sequence)] = 1
    known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
    session.run(None, {each.name: known[each.name] for each in session.get_inputs()})


def load_tokenizer(path: str) -> Tokenizer:
    """Load a tokenizer that does not pad."""
    tokenizer = Tokenizer.from_file(path)
    tokenizer.no_padding()
    return tokenizer


def main() -> None:
    """Time the embedder, then the judge. Tokenizing is not counted."""
    saved, embedder, embedder_tokenizer, judge, judge_tokenizer = sys.argv[1:]
    inputs = json.loads(Path(saved).read_text())
    encode = load_tokenizer(embedder_tokenizer).encode
    measure("embed", embedder, [encode(text).ids for text in inputs["Texts"]])
    encode = load_tokenizer(judge_tokenizer).encode
    pairs = [encode(p["Premise"], p["Hypothesis"]).ids for p in inputs["Pairs"]]
    measure("judge", judge, pairs)


if __name__ == "__main__":
    main()
