"""The errors that users are meant to see."""

from importlib.util import find_spec


class NonanswerError(Exception):
    """A problem that the user can mend. The message names the file, the place, the cause and the mend."""


class NoSpeakersError(NonanswerError):
    """The file has words, but does not say who spoke them."""


def require(extra: str, *modules: str) -> None:
    """Stop with the install command unless the modules of an optional extra are present."""
    for module in modules:
        if find_spec(module) is None:
            raise NonanswerError(f"This needs {module}. Install it with: pip install 'nonanswer[{extra}]'")
