"""A toy task that a tiny model learns in seconds: the reply's last sentence gives its label."""

import json
import random

from nonanswer.taxonomy import EVASION

REPLIES = dict(
    zip(
        EVASION,
        [
            "Yes indeed.",
            "Draw conclusions.",
            "Lovely weather.",
            "Values matter.",
            "Blame predecessors.",
            "Half done.",
            "No comment.",
            "Never heard.",
            "Which one?",
        ],
        strict=True,
    )
)
TOPICS = ["the bridge", "the budget", "the school", "the harbour", "the library", "the clinic"]
FILLER = "We met the staff this week."

RECIPE = """
name = "toy"
[backbone]
name = "backbone"
dropout = 0.05
[input]
max_tokens = 48
[optimiser]
learning_rate = 3e-3
epochs = 6
batch_size = 12
"""
FUSED = '[head]\npooling = "spans"\n[export]\nint8 = true\n'
"""With a T5 or ModernBERT backbone, this makes a model that exports at once and can be trained further."""


def toy_rows(count=180):
    chance = random.Random(0)
    return [
        {
            "question": f"Will you fund {chance.choice(TOPICS)}?",
            "answer": f"{FILLER} " * chance.randrange(2) + REPLIES[EVASION[i % 9]],
            "evasion_label": EVASION[i % 9],
            "url": f"interview-{i // 9}",
            "speaker": f"Mayor {'ABC'[i % 4 % 3]}",
        }
        for i in range(count)
    ]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_task(folder, architecture="bert", recipe=RECIPE):
    """Writes backbone/, data.jsonl and recipe.toml."""
    from nonanswer.training.model.tiny import write_tiny_backbone

    words = ["Context: Question: Answer: Will you fund ? ...", FILLER, *TOPICS, *REPLIES.values()]
    write_tiny_backbone(folder / "backbone", architecture, words)
    write_rows(folder / "data.jsonl", toy_rows())
    (folder / "recipe.toml").write_text(recipe)
    return folder


def train_task(folder, output="model", **options):
    """Trains what `write_task` wrote, and gives the model's folder."""
    from nonanswer.training.run import train

    return train(folder / "recipe.toml", folder / "data.jsonl", folder / output, **options)


def fit_task(folder, work="work"):
    """Like `train_task`, but exports nothing, and gives the network."""
    from nonanswer.reading.labelled import read_labelled
    from nonanswer.training.fit.fitting import fit
    from nonanswer.training.recipe import read_recipe

    return fit(
        read_recipe(folder / "recipe.toml"), folder, read_labelled(folder / "data.jsonl"), folder / work
    )
