"""Where calls go, and which key may go with them."""

import os
import re
from urllib.parse import urlsplit

from nonanswer.errors import NonanswerError

OPENAI = "https://api.openai.com/v1"
OWN_KEY = "NONANSWER_API_KEY"
_SHORTEST_SECRET = 6  # Local servers are given keys like "x" or "none", which also occur in ordinary text.


class Endpoint:
    def __init__(self, base_url: str | None) -> None:
        # Someone who has pointed OPENAI_BASE_URL at their own server does not expect text to go to OpenAI.
        setting = "OPENAI_BASE_URL" if base_url is None else "--base-url"
        if base_url is None:
            base_url = os.environ.get("OPENAI_BASE_URL") or OPENAI
        self.url = _check_url(base_url.strip(), setting).rstrip("/").removesuffix("/chat/completions")
        parts = urlsplit(self.url)
        self.origin = f"{parts.scheme}://{parts.netloc}"
        """What messages show. Some gateways put a token in the path."""
        self.is_openai = bool(
            re.fullmatch(r"https://([a-z]+\.)?api\.openai\.com(:443)?", self.origin.lower())
        )
        self.is_loopback = bool(re.fullmatch(r"localhost|127(\.\d+){3}|::1|0\.0\.0\.0", parts.hostname or ""))
        self.key_variable = "OPENAI_API_KEY" if self.is_openai else OWN_KEY

    def key(self) -> str:
        """The key for this server. A server that is not OpenAI may need none."""
        key = os.environ.get(self.key_variable, "").strip()
        if not key and self.is_openai:
            raise NonanswerError("OpenAI needs a key. Set OPENAI_API_KEY, or name a server with --base-url.")
        if not re.fullmatch(r"[!-~]*", key):
            raise NonanswerError(f"{self.key_variable} has a space or an odd character in it. Copy it again.")
        return key or "none"

    def redact(self, text: str) -> str:
        """Text from the server, without the key that it may have echoed."""
        key = self.key()
        return text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text


def _check_url(url: str, setting: str) -> str:
    """The messages never repeat the address, which may hold a key."""
    if re.search("[@?#]", url):
        raise NonanswerError(
            f"{setting}: the address must have no user name, password or query. Put a key in {OWN_KEY}."
        )
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not re.fullmatch(r"[!-\[\]-~]+", url):
        raise NonanswerError(f"{setting}: this is not a web address. Write it like http://localhost:11434/v1")
    return url
