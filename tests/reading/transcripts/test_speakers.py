"""Which labels are one person, and who answers."""

import pytest
from transcript_files import read, roles

from nonanswer._util.names import names_nobody
from nonanswer.errors import NonanswerError
from nonanswer.reading.transcripts.records import Notes, Speech
from nonanswer.reading.transcripts.speakers import identify_speakers


def names(*labels, aliases=None):
    """The name that each label gets, when a question comes before each."""
    speeches = [Speech(who, "Why now?", "") for label in labels for who in ("Q", label)]
    return [turn.speaker for turn in identify_speakers(speeches, (), aliases or {}, Notes("")).turns[1::2]]


ROSSES = """
    ANN ROSS, SENATOR: Did you sign it?
    TOM ROSS, MAYOR: I did not.
    LEE: Who did sign it?
    ROSS: The clerk did.
"""


def test_an_ambiguous_name_is_reported_not_guessed():
    transcript = read(ROSSES)
    assert [turn.speaker for turn in transcript.turns] == ["ANN ROSS", "TOM ROSS", "LEE", "ROSS"]
    assert "ROSS is ambiguous: it could be ANN ROSS or TOM ROSS" in transcript.warnings[0]


def test_an_alias_settles_it():
    transcript = read(ROSSES, aliases={"Ross": "TOM ROSS"})
    assert [exchange.speaker for exchange in transcript.exchanges] == ["TOM ROSS"] * 2
    assert not transcript.warnings


def test_named_answerers_are_the_only_ones():
    assert [e.speaker for e in read(ROSSES, answerers=["tom ross"]).exchanges if e.answer] == ["TOM ROSS"]
    with pytest.raises(NonanswerError, match=r"no speaker is called 'Vane'.*ANN ROSS"):
        read(ROSSES, answerers=["Vane"])


@pytest.mark.parametrize(
    ("first", "second", "people"),
    [
        ("Wren K. Lindqvist", "Wren Lindqvist", 1),
        ("SEN. WREN LINDQVIST (D-OH)", "LINDQVIST", 1),
        ("Timothy Vane", "Tim Vane", 1),
        ("WREN LINDQVIST", "WL", 1),
        ("Zoë Berg", "ZOE BERG", 1),
        ("Mr. Bray of Ohio", "Mr. Bray", 1),
        ("Mr. Bray of Ohio", "Mr. Bray of Utah", 2),
        ("SECRETARY OF STATE WREN J. VANE III", "SEC. VANE", 1),
        ("PRESS SECRETARY WREN VANE", "MS. VANE", 1),
        ("WREN VANE, PRIME MINISTER", "PRIME MINISTER", 1),
        ("Mr. Bray", "Mrs. Bray", 2),
        ("Senator Bray", "Mr. Bray", 2),
        ("Wren K. Lindqvist", "Wren T. Lindqvist", 2),
        ("Marianne Vane", "Darianne Vane", 2),
        ("Mr. Johnson", "Mr. Johnston", 2),
        ("Speaker 1", "Speaker 2", 2),
        ("A (witness 1)", "A (witness 2)", 2),
        ("A", "A (WREN VANE)", 2),
        ("Wren Vane", "WrenVane", 1),
        ("Wren Vane | Harbour", "Wren Vane", 1),
        ("Wren - Harbour", "Ivo - Harbour", 2),
        ("Wren - Harbour", "Wren - Mill", 2),
        ("The President", "The Vice President", 2),
    ],
)
def test_which_labels_are_one_person(first, second, people):
    assert len(set(names(first, second))) == people


def test_somebody_who_only_calls_on_people_is_neither_asker_nor_answerer():
    transcript = read("""
        CHAIR LEE. Good afternoon. Rates are unchanged.
        PAT VANE. Ann.
        ANN ROSS. Will rates rise?
        CHAIR LEE. They may. Does that help?
        PAT VANE. Let's go to Owen.
        OWEN BRAY. I was wondering if you could talk about wages.
        CHAIR LEE. They are firm.
    """)
    assert roles(transcript) == {
        "CHAIR LEE": "answerer",
        "PAT VANE": "other",
        "ANN ROSS": "asker",
        "OWEN BRAY": "asker",
    }


def test_a_guest_with_a_short_interview_is_an_answerer():
    main = "HOST: Will you sign the bill?\nLEE: I may.\n" * 9
    chat = "HOST: Now for the weather.\nVANE: It will rain.\n" * 4
    assert roles(read(main + chat + "HOST: Will you build?\nROSS: I may.\n" * 2))["ROSS"] == "answerer"


def test_a_name_is_shown_with_its_space_even_if_it_mostly_lacks_it():
    assert names("WrenVane", "Wren Vane", "WrenVane") == ["Wren Vane"] * 3


def test_an_alias_for_the_name_that_is_shown_renames_each_spelling():
    labels = ("Wren K. Vane", "VANE", "VANE", "Tom Lee")
    assert names(*labels, aliases={"VANE": "The Mayor", "Tom Lee": "The Mayor"}) == ["The Mayor"] * 4


def test_hundreds_of_namesakes_stay_apart():
    labels = [f"{a}{b}{c}a Ross" for a in "BCDFGHJKLM" for b in "aeiouy" for c in "bdgklmnprstvz"] + ["Ross"]
    assert names(*labels) == labels


@pytest.mark.parametrize(
    "label",
    [
        "THE PRESIDENT",
        "Prime Minister",
        "A",
        "A (witness 2)",
        "THE WITNESS",
        "SPEAKER_00",
        "S01",
        "0",
        "channel 1",
        "Speaker B",
        "Secretary of State",
        "SENIOR ADMINISTRATION OFFICIAL",
        "(unknown)",
    ],
)
def test_a_label_that_names_nobody(label):
    assert names_nobody(label)


@pytest.mark.parametrize(
    "label", ["PRESIDENT VANE", "A (ANN ROSS)", "Mr. King", "Xi", "Secretary of State Ann Ross"]
)
def test_a_label_that_names_somebody(label):
    assert not names_nobody(label)


@pytest.mark.parametrize(
    ("labels", "reported"),
    [
        (["OKAFOR", "OKAFRO"], True),
        (["Senator Lee", "Senator Reed"], False),
        (["Mr. Bray", "Mrs. Bray"], False),
        (["Speaker A", "Speaker B"], False),
    ],
)
def test_a_misspelt_name_is_reported_in_a_short_file(labels, reported):
    notes = Notes("sample")
    identify_speakers([Speech(who, "Why?", "") for label in labels for who in ("Q", label)], (), {}, notes)
    assert ["OKAFRO may be a misspelling" in warning for warning in notes.warnings] == [True] * reported


@pytest.mark.parametrize(
    ("usual", "rare", "people"),
    [
        ("MAYA OKAFOR", "MAYA OKAFRO", 1),
        ("Maya Okafor", "Maya Okafer", 1),
        ("WILLIAMS", "WILIAMS", 1),
        ("Mr. Johnson", "Mr. Johnston", 2),
        ("Mark Smith", "Mary Smith", 2),
    ],
)
def test_a_slip_in_a_surname_is_mended_and_any_near_miss_reported(usual, rare, people):
    notes = Notes("sample")
    speeches = [Speech(who, "Why?", "") for label in (usual, rare, usual) for who in ("Q", label)]
    assert len({turn.speaker for turn in identify_speakers(speeches, (), {}, notes).turns[1::2]}) == people
    [warning] = notes.warnings
    assert warning.startswith(
        f"sample: {rare} {'was read as' if people == 1 else 'may be'} a misspelling of {usual}"
    )


@pytest.mark.parametrize("heckle", ["Fat chance!", "Shame! Resign!", "Of course he will."])
def test_a_heckler_is_no_answerer(heckle):
    transcript = read(f"ANN ROSS: Will you shut the pool?\nBEN COLE: {heckle}\nTOM VANE: No, it stays open.")
    assert roles(transcript) == {"ANN ROSS": "asker", "BEN COLE": "other", "TOM VANE": "answerer"}
