"""Loading a Hugging Face backbone, and choosing which of its weights are trained."""

import copy
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from tokenizers import AddedToken, Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding, AutoTokenizer

from nonanswer.classifiers.encoder.inputs import DISTORTION_TOKENS
from nonanswer.classifiers.encoder.masking import placeholders
from nonanswer.errors import NonanswerError, require
from nonanswer.training.model.precision import let_deberta_mix_precision
from nonanswer.training.recipe import Backbone, Lora, Recipe

_FINAL_NORMS = ("final_layer_norm", "final_norm", "norm")


def load_backbone(recipe: Recipe, base: Path) -> tuple[Any, Tokenizer, str | None]:
    """Like `load_pretrained`, with the tokens that the recipe adds."""
    model, tokenizer, revision = load_pretrained(recipe.backbone, base)
    positions = getattr(model.config, "max_position_embeddings", None)
    if positions and recipe.input.max_tokens > positions:
        raise NonanswerError(
            f"{recipe.backbone.name} reads at most {positions} tokens. Lower input.max_tokens."
        )
    tokenizer.add_special_tokens([*recipe.input.markers, *(DISTORTION_TOKENS if recipe.distortion else ())])
    if recipe.masking:  # Not special tokens, which are never read out of an answer's text.
        names = placeholders(recipe.masking.kind)
        tokenizer.add_tokens([AddedToken(name, lstrip=True, normalized=False) for name in names])
    if tokenizer.get_vocab_size() > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(tokenizer.get_vocab_size())
    return model, tokenizer, revision


def load_pretrained(spec: Backbone, base: Path) -> tuple[Any, Tokenizer, str | None]:
    """The backbone in fp32, its tokenizer, and the revision that was loaded."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name = str(base / spec.name) if (base / spec.name).is_dir() else spec.name
    try:
        config = _configure(AutoConfig.from_pretrained(name, revision=spec.revision), spec)
        # Of an encoder-decoder such as T5, only the encoder.
        loader = AutoModelForTextEncoding if config.is_encoder_decoder else AutoModel
        model = loader.from_pretrained(name, revision=spec.revision, config=config, dtype=torch.float32)
        tokenizer = AutoTokenizer.from_pretrained(name, revision=spec.revision).backend_tokenizer
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise NonanswerError(f"{spec.name}: this backbone could not be loaded: {cause}") from error
    if config.model_type == "deberta":
        let_deberta_mix_precision(model)
    return model, tokenizer, None if Path(name).is_dir() else _commit(spec)


def _commit(spec: Backbone) -> str | None:
    cached = try_to_load_from_cache(spec.name, "config.json", revision=spec.revision)
    return Path(cached).parent.name if isinstance(cached, str) else spec.revision


def _configure(config: Any, spec: Backbone) -> Any:
    for setting, value in config.to_dict().items():
        if spec.dropout is not None and "drop" in setting and isinstance(value, float):
            setattr(config, setting, spec.dropout)
        if value == "gelu_new":  # The same function, as one kernel instead of eight.
            setattr(config, setting, "gelu_pytorch_tanh")
    config.use_cache = False
    return config


def run_backbone(model: Any, type_ids: Tensor, **inputs: Tensor | None) -> Tensor:
    if getattr(model.config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = type_ids
    states: Tensor = model(**inputs).last_hidden_state
    return states


class Trunk(nn.Module):
    """The embeddings and lower blocks. It only ever runs on unpadded rows."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor, type_ids: Tensor) -> Tensor:
        return run_backbone(self.model, type_ids, input_ids=ids)


class _AlreadyEmbedded(nn.Module):
    def forward(self, *_: Any, inputs_embeds: Tensor, **__: Any) -> Tensor:
        return inputs_embeds


def split_backbone(model: Any, frozen_blocks: int) -> tuple[Trunk, Any]:
    """The trunk, and a top that takes the trunk's output as `inputs_embeds`. Together they equal `model`."""
    count = model.config.num_hidden_layers
    if frozen_blocks >= count:
        raise NonanswerError(f"The backbone has {count} blocks, so frozen_blocks must be below {count}.")
    path = next(name for name, m in model.named_modules() if isinstance(m, nn.ModuleList) and len(m) == count)
    lower, top = copy.deepcopy(model).eval(), copy.deepcopy(model).eval()

    del lower.get_submodule(path)[frozen_blocks:]
    for name, _ in list(lower.named_modules()):
        if name.removeprefix("encoder.") in _FINAL_NORMS:
            lower.set_submodule(name, nn.Identity())

    blocks = top.get_submodule(path)
    for name, module in blocks[0].named_modules():
        if getattr(module, "has_relative_attention_bias", False):  # T5 keeps every block's bias in the first.
            heir = blocks[frozen_blocks].get_submodule(name)
            heir.has_relative_attention_bias = True
            heir.relative_attention_bias = module.relative_attention_bias.requires_grad_(False)
    del blocks[:frozen_blocks]
    top.set_input_embeddings(nn.Embedding(1, 1).requires_grad_(False))
    if hasattr(top, "embeddings"):
        top.embeddings = _AlreadyEmbedded()

    trunk = Trunk(lower).requires_grad_(False).eval()
    if not _same_function(model.eval(), trunk, top):
        raise NonanswerError(
            f"This {model.config.model_type} backbone cannot be cut in two. Set frozen_blocks = 0."
        )
    return trunk, top


@torch.no_grad()
def _same_function(model: Any, trunk: Trunk, top: Any) -> bool:
    ids = (
        torch.arange(300)
        .remainder(17)
        .add(5)[None, : getattr(model.config, "max_position_embeddings", 302) - 2]
    )
    type_ids = torch.zeros_like(ids)
    try:
        joined = run_backbone(top, type_ids, inputs_embeds=trunk(ids, type_ids))
    except (RuntimeError, TypeError, AttributeError, IndexError):
        return False
    return torch.allclose(run_backbone(model, type_ids, input_ids=ids), joined, atol=1e-4)


def add_adapters(backbone: Any, settings: Lora) -> Any:
    """`merge_and_unload()` folds them into the weights, so a trained model runs without peft."""
    require("train", "peft")
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(
        r=settings.rank, lora_alpha=settings.alpha, lora_dropout=settings.dropout, target_modules="all-linear"
    )
    return get_peft_model(backbone, config)
