"""Bytes to text, and files that hold no text."""

import pytest
from documents import read_speeches

from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import Columns
from nonanswer.reading.kinds import is_table
from nonanswer.reading.tables.formats import read_table


@pytest.fixture(params=["transcript", "table"])
def last_reply(request, tmp_path):
    """Saves replies, each already encoded, and reads the last one back."""

    def read(replies, encoding=None):
        if request.param == "transcript":
            data = b"".join(b"Q: Will you close it?\nA: " + reply + b"\n" for reply in replies)
            return read_speeches(data, encoding)[0][-1].text
        rows = b"".join(b"Will you close it?," + reply + b"\n" for reply in replies)
        (tmp_path / "a.csv").write_bytes(b"question,answer\n" + rows)
        return list(read_table(tmp_path / "a.csv", encoding=encoding))[-1].text("answer")

    return read


@pytest.mark.parametrize("before", [0, 500])
@pytest.mark.parametrize(
    ("encoding", "reply"),
    [
        ("mac-roman", "I won’t say — it’s “private”."),
        ("mac-roman", "Señor Núñez runs the café."),
        ("cp1250", "Mr. Dvořák said that Łódź is “fine”."),
        ("cp1250", "Ask Mrs Nováková of Plzeň."),
        ("cp1252", "It isn’t."),
        ("cp1252", "It cost £4 at the café."),
        ("cp1252", "Ask Mr Muñoz."),
        ("cp1252", "Ask Hélène."),
        ("cp1252", "José Muñoz won’t say."),
        ("cp1252", "Ask Éamon Ó Cuív."),
        ("cp1250", "Wałęsa went to Gdańsk."),
        ("utf-8", "Ask Zoë."),
    ],
)
def test_the_encoding_is_detected_however_little_shows_it(last_reply, encoding, reply, before):
    assert last_reply([b"We will not."] * before + [reply.encode(encoding)]) == reply


def test_a_named_encoding_is_used(last_reply):
    assert last_reply(["We said “нет” to that.".encode("cp1251")], "cp1251") == "We said “нет” to that."


@pytest.mark.parametrize(("encoding", "cause"), [("utf-8", "line [34] is not utf-8"), ("hex", "no encoding")])
def test_a_wrong_encoding_is_refused(last_reply, encoding, cause):
    with pytest.raises(NonanswerError, match=cause):
        last_reply([b"No.", "It isn’t.".encode("cp1252")], encoding)


@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("mac-roman", "utf-8")])
def test_mixed_encodings_are_refused_with_both_lines(last_reply, encodings):
    with pytest.raises(NonanswerError, match=r"mixes encodings: line \d is not UTF-8, though line \d is"):
        last_reply(["The café won’t.".encode(encoding) for encoding in encodings])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_encodings(encoding):
    assert (
        read_speeches("Q: Will the café close?\r\nA: It won’t.\r\n".encode(encoding))[0][1].text
        == "It won’t."
    )


@pytest.mark.parametrize(
    ("start", "remedy"),
    [
        (b"ID3\x04\0", "recording.*speaker labels"),
        (b"\xff\xfb\x90\x64", "recording"),
        (b"RIFF\x24\0\0\0WAVEfmt ", "recording"),
        (b"\0\0\0\x20ftypM4A ", "recording"),
        (b"\x1a\x45\xdf\xa3", "recording"),
        (b"OggS\0\x02", "recording"),
        (b"\x89PNG\r\n", "picture.*OCR"),
        (b"\x1f\x8b\x08", "Unpack"),
        (b"PK\x03\x04" + bytes(26) + b"mimetypeapplication/vnd.oasis.opendocument.text", "Save it as DOCX"),
    ],
)
def test_a_file_that_holds_no_text_is_refused_with_the_remedy(tmp_path, start, remedy):
    (path := tmp_path / "talk").write_bytes(start + bytes(range(256)))
    with pytest.raises(NonanswerError, match=f"^talk: .*{remedy}"):
        is_table(path, "talk", Columns())
