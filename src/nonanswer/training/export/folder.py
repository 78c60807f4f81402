"""A trained network as a model folder."""

import shutil
from pathlib import Path

import torch
from torch import Tensor, nn

from nonanswer.classifiers.encoder.decision import Decision
from nonanswer.classifiers.encoder.lexicon import Lexicon
from nonanswer.classifiers.encoder.manifest import LEXICON, SELECTOR, TOKENIZER, Manifest, checksum
from nonanswer.training.export.onnx_export import example_inputs, export_graph
from nonanswer.training.fit.fitting import TRUNK, TrainedModel
from nonanswer.training.model.distortion import TrainedDetector
from nonanswer.training.model.network import Network


class _OneExchange(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: Tensor, type_ids: Tensor, parts: Tensor) -> tuple[Tensor, ...]:
        return tuple(output for output in self.network(inputs, type_ids, parts) if output is not None)


def write_weights(fitted: TrainedModel, folder: Path, lexicon: Lexicon | None = None) -> Manifest:
    """Fill a new `folder` with what the model needs to run. The manifest is not yet tuned or written."""
    recipe = fitted.recipe
    folder.mkdir()
    inputs = example_inputs(recipe.input.long_answers == "windows")
    graphs = ["model.onnx"]
    if fitted.trunk:
        graphs = [TRUNK, "top.onnx"]
        for path in fitted.cache.glob(f"{Path(TRUNK).stem}*"):
            shutil.copy(path, folder)
        with torch.no_grad():
            inputs = {"states": fitted.trunk(inputs.pop("ids"), inputs["type_ids"])} | inputs
    outputs = ["logits", "focus"] if recipe.head.pooling == "spans" else ["logits"]
    network = _OneExchange(fitted.network.cpu())
    export_graph(network, inputs, outputs, folder / graphs[-1], int8=recipe.export.int8)

    fitted.tokeniser.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    if fitted.tokeniser.selector:
        (folder / SELECTOR).write_text(fitted.tokeniser.selector.model_dump_json(), encoding="utf-8")
    if lexicon:
        (folder / LEXICON).write_text(lexicon.model_dump_json(), encoding="utf-8")
    if fitted.tokeniser.masker:
        fitted.tokeniser.masker.write(folder)
    if isinstance(fitted.tokeniser.is_distorted, TrainedDetector):
        fitted.tokeniser.is_distorted.write(folder)
    files = sorted(filter(Path.is_file, folder.rglob("*")))
    return Manifest(
        name=recipe.name,
        backbone=recipe.backbone.name if fitted.revision else Path(recipe.backbone.name).name,
        backbone_revision=fitted.revision,
        input=recipe.input,
        decision=Decision(labels=recipe.head.labels),
        graphs=tuple(graphs),
        checksums={path.relative_to(folder).as_posix(): checksum(path) for path in files},
        lexicon=lexicon is not None,
        masking=recipe.masking.kind if recipe.masking else None,
        distortion=recipe.distortion is not None,
        extras=("masking",) if recipe.masking else (),
    )
