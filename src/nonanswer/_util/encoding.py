"""Bytes to text."""

import io
import re
from typing import BinaryIO

from nonanswer.errors import NonanswerError

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_LEGACY = ("cp1252", "cp1250", "mac-roman")
"""Left to choose among all that it knows, chardet takes a short English text for Hebrew or Cyrillic."""
_SAMPLE_BYTES = 100_000
_UTF_8 = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|(?:\xe2[\x80-\x9e]|\xef\xbb|\xf0\x9f[\x80-\xbf])[\x80-\xbf]")
"""A Latin letter, a mark or an emoji in UTF-8. Text in a legacy encoding does not hold these by chance."""
_NAME_WEIGHT = 8
"""In English text only names tell Windows-1250 from Windows-1252, so the sample repeats them."""
_PRIOR = {"cp1250": 0.7, "mac-roman": 0.8}
"""Windows-1252 is far commoner, so the others must fit clearly better: `Hélène` is not `Hélčne`."""
_CONTROLS = bytes(set(range(32)) - set(b"\t\r\n"))


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Return the text in `data`, which came from the file called `name`.

    `encoding` is the name of a Python codec. Without one, it is detected.
    """
    encoding = find_encoding(io.BytesIO(data), name, encoding)
    try:
        return data.decode(encoding)
    except UnicodeError:
        raise undecodable(io.BytesIO(data), name, encoding) from None


def find_encoding(file: BinaryIO, name: str, encoding: str | None = None) -> str:
    """Return the codec that `decode` would use, reading `file` as a stream."""
    if encoding is not None:
        try:
            same_as_utf_8 = "é".encode(encoding, "replace") == "é".encode()
        except (LookupError, ValueError):
            raise NonanswerError(
                f"there is no encoding called {encoding!r}. Try utf-8, utf-16, cp1252, cp1250 or mac-roman."
            ) from None
        return "utf-8-sig" if same_as_utf_8 else encoding
    file.seek(0)
    start = file.read(1024)
    # Text in one byte a letter may hold a stray control character, but not many.
    wide = b"\0" in start and len(start.translate(None, _CONTROLS)) < 0.95 * len(start)
    sample = start if wide else _lines_not_in_utf_8(file, name).translate(None, _CONTROLS)
    if not sample:
        return "utf-8-sig"
    import chardet

    candidates = _WIDE if wide else (*_LEGACY, "utf-16")
    fits = chardet.detect_all(
        sample, True, include_encodings=candidates, no_match_encoding=None, compat_names=False
    )
    found = max(fits, key=lambda fit: fit["confidence"] * _PRIOR.get(fit["encoding"] or "", 1))["encoding"]
    if found is None:
        raise NonanswerError(f"{name}: this is binary data, not text. Save it as UTF-8 text.")
    return found


def undecodable(file: BinaryIO, name: str, encoding: str) -> NonanswerError:
    """Return the error for a file that is not wholly in `encoding`, naming its first bad line."""
    file.seek(0)
    lines = enumerate(io.TextIOWrapper(file, encoding, errors="replace"), 1)
    try:
        where = next((f"line {number}" for number, line in lines if "\ufffd" in line), "this")
    except UnicodeError:  # UTF-16 without its byte-order mark.
        where = "line 1"
    return NonanswerError(
        f"{name}: {where} is not {encoding.removesuffix('-sig')} text. "
        "Save the file as UTF-8, or name its encoding with --encoding."
    )


def _lines_not_in_utf_8(file: BinaryIO, name: str) -> bytes:
    """Among pages of plain ASCII, the few bytes that tell the encodings apart would count for nothing."""
    file.seek(0)
    lines = io.TextIOWrapper(file, "latin-1", newline="")
    sample, first_utf_8, first_other = bytearray(), 0, 0
    for number, line in enumerate(lines, 1):
        if line.isascii():
            continue
        raw = line.encode("latin-1")
        first_utf_8 = first_utf_8 or (number if _UTF_8.search(raw) else 0)
        try:
            raw.decode()
        except UnicodeDecodeError as error:
            first_other = first_other or number
            sample += raw[max(0, error.start - 500) :][:_SAMPLE_BYTES] if len(sample) < _SAMPLE_BYTES else b""
    lines.detach()
    if first_utf_8 and first_other:
        rest = f"line {first_utf_8} is" if first_utf_8 != first_other else "part of it is"
        raise NonanswerError(
            f"{name}: the text mixes encodings: line {first_other} is not UTF-8, though {rest}. "
            "Retype the accents and quotation marks there, and save the file as UTF-8."
        )
    words = re.findall(rb"[A-Za-z\x80-\xff]+", sample)
    names = (word for word in words if not word.isascii() and not word[:1].islower())
    return bytes(sample) + b"".join(b" " + word for word in names) * _NAME_WEIGHT
