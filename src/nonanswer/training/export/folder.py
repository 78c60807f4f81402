"""A trained network as the files of a model folder, checked against the network."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from torch import Tensor, nn

from nonanswer.classifiers.encoder.decision import Decision, Floats
from nonanswer.classifiers.encoder.manifest import LEXICON, SELECTOR, TOKENIZER, Manifest, checksum
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.classifiers.encoder.weights import round_rows
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange
from nonanswer.training.export.fused import GRAPH, can_fuse, write_fused
from nonanswer.training.export.onnx_export import example_inputs, export_graph
from nonanswer.training.fit.fitting import TrainedModel
from nonanswer.training.model.distortion import TrainedDetector
from nonanswer.training.model.network import Network

MOST_ROWS_COMPARED = 200


def export_model(model: TrainedModel, folder: Path, exchanges: Sequence[Exchange]) -> tuple[Manifest, float]:
    """Fill a new `folder`, and return its manifest, which is not yet tuned or written, and its agreement.

    That is the share of `exchanges` to which the exported weights and the network give the same labels.
    """
    compared = exchanges[:: len(exchanges) // MOST_ROWS_COMPARED + 1]
    if model.recipe.input.long_answers == "passes":  # The folder reads the middle, which training cuts.
        compared = [each for each in compared if not model.tokeniser(each).truncated] or compared
    reference = model.logits(compared)
    manifest = write_model_files(model, folder)
    choices = [
        [(each.clarity, each.evasion) for each in map(manifest.decision.choose, logits)]
        for logits in (reference, Encoder(folder, manifest).logits(compared))
    ]
    agreement = fmean(one == other for one, other in zip(*choices, strict=True))
    if agreement < model.recipe.export.min_agreement:
        raise NonanswerError(
            f"the exported weights agree with the fp32 model on only {agreement:.0%} of labels. "
            "Set export.int8 = false, or lower export.min_agreement"
        )
    return manifest, agreement


def write_model_files(model: TrainedModel, folder: Path) -> Manifest:
    """Write what the model needs to run. Its network moves to the CPU."""
    recipe, tokeniser = model.recipe, model.tokeniser
    folder.mkdir(parents=True)
    graphs = _write_graphs(model.network.cpu(), model, folder)
    tokeniser.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    if tokeniser.selector:
        (folder / SELECTOR).write_text(tokeniser.selector.model_dump_json(), encoding="utf-8")
    if model.lexicon:
        (folder / LEXICON).write_text(model.lexicon.model_dump_json(), encoding="utf-8")
    if tokeniser.masker:
        tokeniser.masker.write(folder)
    if isinstance(tokeniser.is_distorted, TrainedDetector):
        tokeniser.is_distorted.write(folder)
    files = sorted(filter(Path.is_file, folder.rglob("*")))
    return Manifest(
        name=recipe.name,
        backbone=recipe.backbone.name if model.revision else Path(recipe.backbone.name).name,
        backbone_revision=model.revision,
        input=recipe.input,
        decision=Decision(labels=recipe.head.labels),
        graphs=graphs,
        checksums={path.relative_to(folder).as_posix(): checksum(path) for path in files},
        lexicon=model.lexicon is not None,
        masking=recipe.masking.kind if recipe.masking else None,
        distortion=recipe.distortion is not None,
        extras=("masking",) if recipe.masking else (),
    )


def _write_graphs(network: Network, model: TrainedModel, folder: Path) -> tuple[str, ...]:
    recipe, config = model.recipe, network.backbone.config.to_dict()
    has_focus, has_windows = recipe.head.pooling == "spans", recipe.input.long_answers == "windows"
    if recipe.export.int8 and has_focus and not has_windows and can_fuse(config):
        return write_fused(config, _list_weights(network, were_rounded=bool(recipe.start_from)), folder)
    outputs = ["logits", "focus"] if has_focus else ["logits"]
    export_graph(
        _OneExchange(network), example_inputs(has_windows), outputs, folder / GRAPH, int8=recipe.export.int8
    )
    return (GRAPH,)


def _list_weights(network: Network, *, were_rounded: bool) -> Iterator[tuple[str, Floats]]:
    chance = np.random.default_rng(0)
    for name, weights in network.named_parameters():
        values = weights.detach().numpy()
        owner = network.get_submodule(name.rpartition(".")[0])
        if were_rounded and name.startswith("backbone.") and isinstance(owner, nn.Linear):
            values = round_stochastically(values, chance)
        yield name.removeprefix("backbone."), values


def round_stochastically(matrix: Floats, chance: np.random.Generator) -> Floats:
    """Round each weight up or down to a step of its row, with the odds that keep its mean.

    A model that training starts from is already rounded, and a short run moves most weights by far less than
    half a step. Rounding to the nearest step would undo the run.
    """
    _, step = round_rows(matrix)
    steps = np.round(matrix / step, 3)  # So that a weight that did not move stays on its step.
    rounded: Floats = (np.floor(steps + chance.random(matrix.shape)) * step).astype(np.float32)
    return rounded


class _OneExchange(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: Tensor, type_ids: Tensor, parts: Tensor) -> tuple[Tensor, ...]:
        return tuple(output for output in self.network(inputs, type_ids, parts) if output is not None)
