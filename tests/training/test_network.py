import pytest
import torch
from transformers import AutoModel

from nonanswer.training.network import Network
from nonanswer.training.recipe import Head
from nonanswer.training.tiny import write_tiny_backbone


@pytest.mark.parametrize("architecture", ["bert", "roberta", "electra", "deberta", "deberta-v2"])
def test_first_token_pooling_reads_what_the_whole_backbone_gives(tmp_path, architecture):
    backbone = AutoModel.from_pretrained(write_tiny_backbone(tmp_path, architecture, ["a b c d e"]))
    ids = torch.tensor([[2, 4, 5, 6, 3], [2, 7, 3, 0, 0]])
    mask = (ids > 0).long()
    first = backbone(input_ids=ids, attention_mask=mask).last_hidden_state[:, 0]

    network = Network(backbone, Head(), on_trunk=False).eval()
    logits, _ = network(ids, torch.zeros_like(ids), mask, [1, 1])
    assert torch.allclose(logits, network.classify(first), atol=1e-5)
    assert backbone(input_ids=ids).last_hidden_state.shape[1] == 1
