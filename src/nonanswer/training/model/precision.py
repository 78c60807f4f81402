"""Mixed precision while training, and the attention kernels that suit it. Weights stay fp32."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

_SAFE_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""All but cuDNN's, with which RoBERTa-large's loss became NaN on an H100."""


@contextmanager
def mixed_precision(device: torch.device, precision: str) -> Iterator[None]:
    """`auto` is bfloat16 where the hardware computes it natively."""
    on_cpu = device.type == "cpu"
    native = torch.cpu._is_avx512_bf16_supported() if on_cpu else torch.cuda.is_bf16_supported()
    reduced = precision == "bf16" or (precision == "auto" and native)
    attention = _plain_attention() if reduced and on_cpu else sdpa_kernel(_SAFE_ATTENTION)
    with torch.autocast(device.type, torch.bfloat16, reduced), attention:
        yield


@contextmanager
def _plain_attention() -> Iterator[None]:
    """As matrix products in bfloat16, whose backward pass is much faster on a CPU than the fused kernel's."""
    allowed = torch.backends.cuda.fp16_bf16_reduction_math_sdp_allowed()  # It holds for CPUs too.
    torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)
    try:
        with sdpa_kernel(SDPBackend.MATH):
            yield
    finally:
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(allowed)


def let_deberta_mix_precision(model: Any) -> None:
    """The first DeBERTa adds an fp32 bias to its queries, then masks bf16 scores with the lowest fp32 number.

    That overflows, so the bias is given the type of the queries.
    """
    for layer in model.encoder.layer:
        attention = layer.attention.self
        attention.transpose_for_scores = partial(_in_autocast_type, attention.transpose_for_scores)


def _in_autocast_type(function: Callable[[Tensor], Tensor], values: Tensor) -> Tensor:
    device = values.device.type
    return function(
        values.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else values
    )
