"""How large a transcript may be, packed or unpacked."""

from nonanswer.reading.transcripts.records import Notes

MAX_BYTES = 50_000_000


def check_size(size: int, notes: Notes, when: str = "") -> None:
    if size > MAX_BYTES:
        raise notes.refusal(
            f"{when}this is larger than the limit of {MAX_BYTES // 1_000_000} MB for one transcript. "
            "Split it into one file per event."
        )
