import pytest
import torch
from transformers import AutoModel

from nonanswer.training.model.backbone import load_pretrained
from nonanswer.training.model.network import Network
from nonanswer.training.model.precision import mixed_precision
from nonanswer.training.model.tiny import ARCHITECTURES, write_tiny_backbone
from nonanswer.training.recipe import Backbone, Head


@pytest.mark.parametrize("architecture", ["bert", "roberta", "electra", "deberta", "deberta-v2"])
def test_first_token_pooling_reads_what_the_whole_backbone_gives(tmp_path, architecture):
    backbone = AutoModel.from_pretrained(write_tiny_backbone(tmp_path, architecture, ["a b c d e"]))
    ids = torch.tensor([[2, 4, 5, 6, 3], [2, 7, 3, 0, 0]])
    mask = (ids > 0).long()
    first = backbone(input_ids=ids, attention_mask=mask).last_hidden_state[:, 0]

    network = Network(backbone, Head()).eval()
    logits, _ = network(ids, torch.zeros_like(ids), mask, [1, 1])
    assert torch.allclose(logits, network.classify(first), atol=1e-5)
    assert backbone(input_ids=ids).last_hidden_state.shape[1] == 1


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_bf16_follows_the_gradient_of_fp32_and_ignores_padding(tmp_path, architecture):
    torch.manual_seed(0)
    folder = write_tiny_backbone(tmp_path, architecture, ["a b c d e"])
    backbone = load_pretrained(Backbone(name=str(folder)), tmp_path).model
    network = Network(backbone, Head()).eval()

    def gradient(precision, ids):
        network.zero_grad()
        with mixed_precision(torch.device("cpu"), precision):
            logits, _ = network(ids, torch.zeros_like(ids), (ids > 0).long(), [1])
        logits[0, 0].backward()
        return torch.cat([value.grad.flatten() for value in backbone.parameters() if value.grad is not None])

    exact = gradient("fp32", torch.tensor([[2, 4, 5, 3]]))
    reduced = gradient("bf16", torch.tensor([[2, 4, 5, 3, 0, 0, 0]]))
    assert 0 < (reduced - exact).norm() < 0.05 * exact.norm()
    assert torch.equal(gradient("fp32", torch.tensor([[2, 4, 5, 3]])), exact)
