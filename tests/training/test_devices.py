"""What a GPU needs, as far as it can be shown without one.

Torch's `meta` device holds no values. Reading one back fails there, and so does a tensor left on the CPU.
"""

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from toy import RECIPE, toy_rows, write_task

from nonanswer.classifiers.encoder.inputs import Tokeniser
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange
from nonanswer.training.data.batches import TokenRows
from nonanswer.training.data.examples import Example
from nonanswer.training.export import onnx_export
from nonanswer.training.fit import loop
from nonanswer.training.fit.fitting import choose_device
from nonanswer.training.fit.loss import TaskLoss, make_evidence_target
from nonanswer.training.model.backbone import add_adapters, load_backbone, split_backbone
from nonanswer.training.model.network import Network
from nonanswer.training.model.precision import mixed_precision
from nonanswer.training.recipe import Lora, read_recipe

EVERY_LOSS = """precision = "fp32"
tokens_per_pass = 60
[head]
pooling = "spans"
target = "joint"
soundness = true
[loss]
weighting = "balanced"
evidence_weight = 0.3
labeller_bias = true
"""


@pytest.mark.parametrize(
    ("architecture", "method"),
    [("roberta", "full"), ("deberta-v2", "full"), ("t5", "frozen"), ("t5", "lora")],
)
def test_a_step_keeps_everything_on_the_device_and_reads_nothing_back(
    tmp_path, monkeypatch, architecture, method
):
    recipe = read_recipe(write_task(tmp_path, architecture, RECIPE + EVERY_LOSS) / "recipe.toml")
    start = load_backbone(recipe, tmp_path)
    examples = [
        Example(Exchange(row["question"], row["answer"]), {row["evasion_label"]: 1.0}, "a", {0: 1.0})
        for row in toy_rows(9)
    ]
    tokens = [Tokeniser(start.tokenizer, recipe.input)(example.exchange) for example in examples]
    top, rows = start.model, TokenRows(tokens)
    if method == "lora":
        top = add_adapters(top, Lora(norms=True))
    if method == "frozen":
        top, rows = split_backbone(top, 1)[1], TokenRows(tokens, lambda row: torch.zeros(*row.ids.shape, 64))
    network = Network(top, recipe.head).to("meta")
    objective = TaskLoss(examples, recipe.head.labels, recipe.loss).to("meta")
    evidence = list(map(make_evidence_target, examples, tokens))
    trainer = loop.Trainer(recipe, network, objective, rows, tmp_path, evidence=evidence)
    optimiser = torch.optim.SGD(network.parameters())
    reached = []
    optimiser.register_step_pre_hook(lambda *_: reached.append(network.classify.weight.grad.device.type))
    monkeypatch.setattr(
        loop, "mixed_precision", lambda _, precision: mixed_precision(torch.device("cpu"), precision)
    )
    trainer.take_step(list(range(9)), optimiser, 0)
    assert reached == ["meta"]


@pytest.mark.filterwarnings("ignore:.*CUDA")
@pytest.mark.parametrize("precision", ["bf16", "fp32"])
def test_cudnns_attention_is_off_on_a_gpu_and_the_fast_kernels_stay_on(monkeypatch, precision):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda: True)
    flags = torch.backends.cuda
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        with mixed_precision(torch.device("cuda"), precision):
            assert (
                not flags.cudnn_sdp_enabled()
                and flags.flash_sdp_enabled()
                and flags.mem_efficient_sdp_enabled()
            )
        assert flags.cudnn_sdp_enabled()


def test_the_exporter_never_traces_fused_attention(tmp_path, monkeypatch):
    recipe = read_recipe(write_task(tmp_path, "t5") / "recipe.toml")
    network = Network(load_backbone(recipe, tmp_path).model, recipe.head)
    inputs = onnx_export.example_inputs(windows=False)

    def run_once(module, arguments, **_):
        raise StopIteration(module(*arguments)[0].shape)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", None)
    monkeypatch.setattr(torch.onnx, "export", run_once)
    with pytest.raises(StopIteration, match="9"):
        onnx_export.export_graph(network, inputs, ["logits"], tmp_path / "model.onnx", int8=False)


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(NonanswerError, match="'cuda:99' is not available"):
        choose_device("cuda:99")
