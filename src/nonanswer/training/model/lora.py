"""Low-rank adapters on every linear layer of a backbone whose own weights stay frozen."""

from typing import Any

from nonanswer.errors import require
from nonanswer.training.recipe import Lora


def add_adapters(backbone: Any, settings: Lora) -> Any:
    """`merge_and_unload()` folds them into the weights, so a trained model runs without peft."""
    require("train", "peft")
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(
        r=settings.rank, lora_alpha=settings.alpha, lora_dropout=settings.dropout, target_modules="all-linear"
    )
    return get_peft_model(backbone, config)
