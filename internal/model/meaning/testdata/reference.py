"""Write reference.json: what Python makes of some invented sentences.

Needs torch, transformers and tokenizers, and both sets of models:

    python reference.py MODELS_FOLDER > reference.json

`mindful-harness meaning status` names the folder.
"""

import json
import sys
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoModelForSequenceClassification

LONGEST_TEXT = 128
LONGEST_PAIR = 160
LABELS = ["entailment", "neutral", "contradiction"]

LONG = " ".join(
    f"On day {n} the ferry left pier {n % 7} a little late." for n in range(40)
)
TEXTS = [
    "My gym membership costs $25 a month.",
    "",
    "Zoë's naïve café in İzmir serves crème brûlée; cafe\u0301 STRAẞE ΟΔΟΣ.",
    "会议改到星期四了。東京のオフィスは ｶﾀｶﾅ で、회의는 목요일입니다.",
    "Shipped 🎉🎉 👩\u200d👩\u200d👧 thanks ❤\ufe0f \U00013000\U00013001",
    "It rose 3.5% to €1,234.56 on 2031-04-09, ½ of №７ (ﬁnal™)…",
    "See https://example.org/a_b?c=1&d=%20#e or write to ana+x@example.org",
    " \t odd\u00a0 white\r\n\r\nspace\u200b\u2003he\u00adre\x00\x07 \u0085\ufeff",
    "Встреча перенесена. تم تأجيل الاجتماع. बैठक टल गई है। เลื่อนประชุม",
    "x" * 120 + " ▁under▁score \ufffd",
    LONG,
]
PAIRS = [
    ("The membership fee will increase from $25 to $30.", TEXTS[0]),
    ("We moved the launch to Thursday.", "The launch is on Thursday."),
    ("The cat slept all day.", "Our supplier is reliable."),
    ("Die Miete steigt im März auf 900 €.", "Die Miete bleibt gleich."),
    ("", ""),
    (TEXTS[2], TEXTS[4]),
    (TEXTS[3], "The meeting is on Thursday."),
    (TEXTS[7], TEXTS[6]),
    (LONG, "The ferry is always on time."),
]


def load_tokenizer(folder: Path, longest: int) -> Tokenizer:
    """Load a tokenizer that cuts the first text, and does not pad."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(longest, strategy="only_first")
    return tokenizer


def rounded(values: torch.Tensor) -> list[float]:
    """Keep as many digits as the test compares."""
    return [round(value, 5) for value in values.tolist()]


def embed(folder: Path) -> list[dict[str, object]]:
    """Give each text's ids and its mean-pooled vector of unit length."""
    tokenizer = load_tokenizer(folder, LONGEST_TEXT)
    model = AutoModel.from_pretrained(folder, dtype=torch.float32)
    cases: list[dict[str, object]] = []
    for text in TEXTS:
        ids = tokenizer.encode(text).ids
        mean = model(torch.tensor([ids])).last_hidden_state[0].mean(0)
        cases.append({"text": text, "ids": ids, "want": rounded(mean / mean.norm())})
    return cases


def entail(folder: Path) -> list[dict[str, object]]:
    """Give each pair's ids and its log-probabilities in the order of LABELS."""
    tokenizer = load_tokenizer(folder, LONGEST_PAIR)
    model = AutoModelForSequenceClassification.from_pretrained(
        folder, dtype=torch.float32
    )
    order = [model.config.label2id[label] for label in LABELS]
    cases: list[dict[str, object]] = []
    for text, hypothesis in PAIRS:
        ids = tokenizer.encode(text, hypothesis).ids
        odds = model(torch.tensor([ids])).logits[0].log_softmax(0)[order]
        cases.append(
            {"text": text, "hypothesis": hypothesis, "ids": ids, "want": rounded(odds)}
        )
    return cases


def main() -> None:
    """Print every model's cases, one to a line."""
    torch.set_grad_enabled(False)
    blocks = []
    for folder in sorted(Path(sys.argv[1]).glob("*@*")):
        config = json.loads((folder / "config.json").read_text())
        cases = embed(folder) if config["model_type"] == "bert" else entail(folder)
        lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
        blocks.append(f'"{folder.name}": [\n{lines}\n]')
    print("{\n" + ",\n".join(blocks) + "\n}")


if __name__ == "__main__":
    main()
