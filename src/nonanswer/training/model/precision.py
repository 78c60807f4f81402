"""Mixed precision while training. Weights stay fp32 either way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel


@contextmanager
def mixed_precision(device: torch.device, precision: str) -> Iterator[None]:
    """`auto` is bfloat16 where the hardware computes it natively."""
    on_cpu = device.type == "cpu"
    native = torch.cpu._is_avx512_bf16_supported() if on_cpu else torch.cuda.is_bf16_supported()
    reduced = precision == "bf16" or (precision == "auto" and native)
    with torch.autocast(device.type, torch.bfloat16, reduced):
        if reduced and on_cpu:
            with _plain_attention():
                yield
        else:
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
