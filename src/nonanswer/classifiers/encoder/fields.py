"""Fields that manifests and recipes share."""

from typing import Any

from pydantic import Field


def optional(default: Any) -> Any:
    """A field that is written, and so enters a fingerprint, only where it is used."""
    return Field(default, exclude_if=lambda value: value == default)
