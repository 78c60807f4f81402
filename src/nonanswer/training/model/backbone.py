"""Loading a Hugging Face backbone, and choosing which of its weights are trained."""

import copy
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from tokenizers import AddedToken, Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding, AutoTokenizer

from nonanswer.classifiers.encoder.inputs import DISTORTION_TOKENS
from nonanswer.classifiers.encoder.manifest import TOKENIZER
from nonanswer.classifiers.encoder.masking import placeholders
from nonanswer.classifiers.encoder.weights import BACKBONE_CONFIG, read_weights
from nonanswer.errors import NonanswerError, require
from nonanswer.training.fingerprints import find_cached_commit
from nonanswer.training.model.precision import let_deberta_mix_precision
from nonanswer.training.recipe import Backbone, Lora, Recipe, find_trainable_model

_LOADING: dict[str, Any] = {"dtype": torch.float32, "use_kernels": False}
"""Weights in fp16 can train to NaN. Kernels would be fetched from the hub, and suit only one device."""
_FINAL_NORMS = ("final_layer_norm", "final_norm", "norm")


@dataclass(frozen=True)
class Pretrained:
    model: Any
    """In fp32, on the CPU."""
    tokenizer: Tokenizer
    revision: str | None
    head_weights: dict[str, Tensor] = field(default_factory=dict)
    """Those of a model that was already trained for this task."""


def load_backbone(recipe: Recipe, base: Path) -> Pretrained:
    """Load what the recipe starts from, with the tokens that it adds."""
    if recipe.start_from:
        loaded = load_trained(find_trainable_model(recipe.start_from, base)[0], recipe.backbone)
    else:
        loaded = load_pretrained(recipe.backbone, base)
    model, tokenizer = loaded.model, loaded.tokenizer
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
    if recipe.backbone.freeze_embeddings:
        model.get_input_embeddings().requires_grad_(False)
    return loaded


def load_trained(folder: Path, spec: Backbone) -> Pretrained:
    """Read the weights back out of a model folder. Nothing is downloaded."""
    _quieten()
    settings = json.loads((folder / BACKBONE_CONFIG).read_bytes())
    config = _configure(AutoConfig.for_model(**settings), spec)
    weights = {name: torch.from_numpy(value) for name, value in read_weights(folder).items()}
    head = {name: weights.pop(name) for name in list(weights) if name.startswith(("pool.", "classify."))}
    loader = transformers.T5EncoderModel if config.model_type == "t5" else transformers.ModernBertModel
    model = loader.from_pretrained(None, config=config, state_dict=weights, **_LOADING)
    return Pretrained(model, Tokenizer.from_file(str(folder / TOKENIZER)), spec.revision, head)


def load_pretrained(spec: Backbone, base: Path) -> Pretrained:
    """Load a backbone from the hub, or from a folder that is relative to `base`."""
    _quieten()
    name = str(base / spec.name) if (base / spec.name).is_dir() else spec.name
    try:
        config = _configure(AutoConfig.from_pretrained(name, revision=spec.revision), spec)
        # Of an encoder-decoder such as T5, only the encoder.
        loader = AutoModelForTextEncoding if config.is_encoder_decoder else AutoModel
        model = loader.from_pretrained(name, revision=spec.revision, config=config, **_LOADING)
        tokenizer = AutoTokenizer.from_pretrained(name, revision=spec.revision).backend_tokenizer
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise NonanswerError(f"{spec.name}: this backbone could not be loaded: {cause}") from error
    if config.model_type == "deberta":
        let_deberta_mix_precision(model)
    return Pretrained(model, tokenizer, None if Path(name).is_dir() else find_cached_commit(spec))


def _quieten() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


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
    """Return the frozen trunk, and a top that takes its output as `inputs_embeds`.

    Both share their weights with `model`, so training the top trains `model`.
    """
    count = model.config.num_hidden_layers
    if not 0 < abs(frozen_blocks) < count:
        raise NonanswerError(f"The backbone has {count} blocks, so frozen_blocks must be below {count}.")
    frozen_blocks %= count
    path = next(name for name, m in model.named_modules() if isinstance(m, nn.ModuleList) and len(m) == count)
    lower, top = (
        copy.deepcopy(model, {id(each): each for each in model.parameters()}).eval() for _ in range(2)
    )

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
    """Freeze the backbone, and give each linear layer an adapter that `merge_and_unload()` folds in."""
    require("train", "peft")
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(
        r=settings.rank, lora_alpha=settings.alpha, lora_dropout=settings.dropout, target_modules="all-linear"
    )
    adapted = get_peft_model(backbone, config)
    for weights in find_norm_weights(adapted):
        weights.requires_grad_(settings.norms)
    return adapted


def find_norm_weights(model: nn.Module) -> list[nn.Parameter]:
    return [each for part in model.modules() if "Norm" in type(part).__name__ for each in part.parameters()]
