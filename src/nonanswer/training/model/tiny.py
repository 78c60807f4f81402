"""Tiny, randomly initialised backbones of real architectures, for trying a recipe in seconds."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

_SIZES = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "pad_token_id": 0}
_BERT = {"intermediate_size": 64, "max_position_embeddings": 520}
_DEBERTA = _BERT | {
    "relative_attention": True,
    "pos_att_type": ["c2p", "p2c"],
    "position_biased_input": False,
}
ARCHITECTURES: dict[str, dict[str, Any]] = {
    "bert": _BERT,
    "roberta": _BERT | {"type_vocab_size": 1},
    "electra": _BERT | {"embedding_size": 64},
    "deberta": _DEBERTA | {"max_relative_positions": 32},
    "deberta-v2": _DEBERTA | {"position_buckets": 16, "share_att_key": True, "norm_rel_ebd": "layer_norm"},
    "t5": {"num_hidden_layers": 3, "d_ff": 64, "d_kv": 32, "feed_forward_proj": "gated-gelu"},
    "modernbert": _BERT
    | {"num_hidden_layers": 3, "local_attention": 8, "global_attn_every_n_layers": 2}
    | {"bos_token_id": 2, "cls_token_id": 2, "eos_token_id": 3, "sep_token_id": 3},
    "llama": _BERT | {"num_key_value_heads": 2},
}
"""By model type. DeBERTa-v3 has the type `deberta-v2`."""


def write_tiny_backbone(folder: Path, architecture: str, texts: Iterable[str]) -> Path:
    """A backbone whose vocabulary is the words of `texts`."""
    splitter = pre_tokenizers.BertPreTokenizer()
    words = {word for text in texts for word, _ in splitter.pre_tokenize_str(text.lower())}
    special = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    vocabulary = {word: number for number, word in enumerate([*special.values(), *sorted(words)])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = splitter
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)

    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        architecture, vocab_size=len(vocabulary), **(_SIZES | ARCHITECTURES[architecture])
    )
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


def write_tiny_recogniser(folder: Path, names: Iterable[str]) -> Path:
    """A spaCy pipeline that takes exactly these names for people."""
    import spacy

    pipeline = spacy.blank("en")
    ruler: Any = pipeline.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": "PERSON", "pattern": name} for name in names])
    pipeline.to_disk(folder)
    return folder
