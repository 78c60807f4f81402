import pytest
import spacy

from nonanswer.classifiers.encoder.masking import Masker, Name, identify
from nonanswer.classifiers.encoder.passages import passages


def masked(kind, *fields):
    recogniser = spacy.blank("en")
    names = ["Ines Okafor", "Tom Okafor", "Okafor", "Ines", "Lena Marsh's"]
    patterns = [{"label": "PERSON", "pattern": name} for name in names]
    recogniser.add_pipe("entity_ruler").add_patterns([*patterns, {"label": "GPE", "pattern": "Dunmore"}])
    found = Masker(recogniser, kind)([passages(text, clean=True) for text in fields])
    return [" ".join(passage.text for passage in field) for field in found]


def test_naive_masking_hides_people_and_nothing_else():
    assert masked("naive", "Did Ines Okafor visit Dunmore?", "That was Lena Marsh's trip.") == [
        "Did [PERSON] visit Dunmore?",
        "That was [PERSON]'s trip.",
    ]


def test_a_person_keeps_one_number_across_the_exchange():
    assert masked("aware", "Did Ines Okafor sign?", "Tom Okafor did. Ines was away.") == [
        "Did [PERSON_1] sign?",
        "[PERSON_2] did. [PERSON_1] was away.",
    ]


def test_an_honorific_before_the_name_tells_a_couple_apart():
    assert masked("aware", "Did Mr. Okafor or Mrs. Okafor sign?") == [
        "Did Mr. [PERSON_1] or Mrs. [PERSON_2] sign?"
    ]


@pytest.mark.parametrize(
    ("mentions", "people"),
    [
        (["Okafor", "Senator Ines Okafor", "INES", "Ines B. Okafor"], [0, 0, 0, 0]),
        (["Ines Okafor", "Tom Okafor", "Okafor", "Tom"], [0, 1, 2, 1]),
        (["Ines Okafor", "Ines Marsh", "Marsh"], [0, 1, 1]),
        (["Tom W. Okafor", "Tom H. W. Okafor"], [0, 1]),
        (["Tom Okafor", "Tom Okafor Jr."], [0, 1]),
        (["Mr. Tom Okafor", "Mrs. Okafor", "Mr. Okafor"], [0, 1, 0]),
        (["President", "President", "--"], [0, 0, 1]),
    ],
)
def test_who_is_who(mentions, people):
    assert identify([Name.of(mention, "") for mention in mentions]) == people
