from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from nonanswer._util.text import squeeze
from nonanswer.classifiers.encoder.condensing import condense_answer
from nonanswer.classifiers.encoder.inputs import InputFormat, Part, Tokeniser
from nonanswer.classifiers.encoder.passages import passages
from nonanswer.classifiers.encoder.selector import Selector
from nonanswer.classifiers.encoder.sentences import sentences
from nonanswer.records import Exchange

WORDS = "[UNK] [CLS] [SEP] Question Answer : . ... ? will you sign So yes I more words Much was said [ ] SEP"


def tokeniser(selector=None, **settings):
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS.split())}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.add_special_tokens(["[CLS]", "[SEP]", *settings.get("markers", ())])
    return Tokeniser(tokenizer, InputFormat(**{"max_tokens": 40} | settings), selector)


def read(tokeniser, question, answer, context=""):
    tokens = tokeniser(Exchange(question, answer, context))
    return [tokeniser.tokenizer.decode(window.tolist(), False) for window in tokens.ids], tokens


def spoken(answer, **options):
    return " ".join(passage.text for passage in passages(answer, clean=True, **options))


def test_marked_and_segmented_input():
    marked = tokeniser(template="[Q] {question} [A] {answer}", markers=("[Q]", "[A]"))
    assert read(marked, "will you?", "yes")[0] == ["[CLS] [Q] will you ? [A] yes [SEP]"]
    text, tokens = read(tokeniser(template="{answer}", second_segment="{question}"), "will you?", "yes")
    assert text == ["[CLS] yes [SEP] will you ? [SEP]"]
    assert tokens.type_ids.tolist() == [[0, 0, 0, 1, 1, 1, 1]]


def test_a_special_token_in_users_text_is_text():
    assert read(tokeniser(clean=False), "you?", "[SEP]")[0] == [
        "[CLS] Question : you ? Answer : [ SEP ] [SEP]"
    ]


def test_a_long_answer_is_cut_and_the_question_is_not():
    (text,), tokens = read(tokeniser(), "will you sign?", "more words " * 500)
    assert text.startswith("[CLS] Question : will you sign ? Answer : more")
    assert (tokens.ids.shape, tokens.truncated) == ((1, 40), True)


def test_an_overlong_question_keeps_the_sentence_that_asks():
    padding = "Much was said. " * 50
    (text,), tokens = read(tokeniser(), f"{padding}So will you sign? {padding}", "yes")
    assert "So will you sign ?" in text
    assert text.endswith("Answer : yes [SEP]")
    assert tokens.truncated


def test_selection_keeps_the_opening_the_best_passage_and_the_ending():
    selector = Selector(rarity={}, weights={"overlap": 1.0})
    padding = "Much was said. " * 50
    answer = f"So yes. {padding}I will sign. {padding}I said."
    (text,), tokens = read(tokeniser(selector, long_answers="select"), "will you sign?", answer)
    assert "Answer : So yes ." in text
    assert "... I will sign . ... I said . [SEP]" in text
    assert tokens.truncated


def test_the_context_is_the_turn_around_the_question():
    made = tokeniser(
        template="said : {context} Question : {question} : {answer}", turn_window=(2, 1), max_tokens=60
    )
    assert read(made, "will you?", "yes", "So I said more will you? Much was")[0] == [
        "[CLS] said : said more ... Much Question : will you ? : yes [SEP]"
    ]
    assert read(made, "will you?", "yes", "will you?")[0] == ["[CLS] Question : will you ? : yes [SEP]"]


@given(st.lists(st.integers(1, 90), min_size=1, max_size=200), st.integers(24, 300), st.data())
def test_condensing_reads_every_token_in_linear_time_and_keeps_the_best(lengths, room, data):
    numbers = count(10)
    pieces = [[next(numbers) for _ in range(length)] for length in lengths]
    everything = {token for piece in pieces for token in piece}
    best = data.draw(st.sampled_from(sorted(everything)))
    seen = []

    def read_focus(window):
        assert len(window) <= room
        seen.extend(token for token, _ in window)
        return np.array([float(token == best) for token, _ in window])

    kept = [token for token, _ in condense_answer(pieces, room, [1], read_focus)]
    assert len(kept) <= room
    assert {best, min(everything), max(everything)} <= set(kept)
    assert everything <= {*seen, *kept}
    assert len(seen) <= 3 * len(everything)


@given(
    st.text(),
    st.text(),
    st.text(),
    st.sampled_from(["cut", "select", "windows", "passes"]),
    st.integers(1, 9),
)
def test_no_input_passes_the_limit(question, answer, context, long_answers, repeats):
    selector = Selector(rarity={}, weights={}) if long_answers == "select" else None
    made = tokeniser(selector, template="{context} : {question} : {answer}", long_answers=long_answers)
    _, tokens = read(made, f"{question} " * repeats, f"{answer} . " * repeats * 9, f"{context} " * repeats)
    assert tokens.ids.shape[1] <= 40
    assert (tokens.parts == Part.ANSWER).any(axis=1).all()


@pytest.mark.parametrize(
    "tag",
    [
        *[
            "MS. ROSS:",
            "A:",
            "A.",
            "Answer:",
            "Ann Ross: (01:20)",
            "Sen. Ann Ross (D-OH):",
            "Speaker 1:",
            ">>",
        ],
        *["The President.", "THE PRESIDENT.", "Mr. Ross.", "Mr. ROSS.", "MR. O'NEIL.", "CHAIR ROSS."],
        *["\u00a0\n\t", "[Laughter]", "(Laughter.)", "SPEAKER_00:", "Dr. Émile Roux:"],
    ],
)
def test_a_speaker_tag_or_stage_note_is_not_read(tag):
    assert spoken(f"{tag} I will sign it.") == "I will sign it."


@pytest.mark.parametrize(
    "answer",
    ["No: I will not.", "Monday: that is the day.", "Mr. President, I did.", "The President.", "A lot."],
)
def test_what_only_looks_like_a_tag_is_read(answer):
    assert spoken(answer) == answer


def test_a_name_that_answers_who_is_read():
    assert spoken("Mr. Ross. He signed it.", may_be_a_name=True) == "Mr. Ross. He signed it."


def test_quote_marks_and_dashes_are_spelt_one_way():
    assert spoken("I—I’m “sure” – yes.") == spoken("I -- I'm 'sure' - yes.") == "I - I'm sure - yes."


@given(st.text(alphabet="aB .?!\n'\"[]—", max_size=300))
def test_sentences_lose_no_text(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
    for passage in passages(text, clean=False):
        assert passage.text == squeeze(text[passage.start : passage.end])


def test_sentences_of_speech():
    text = "Mr. Ross of the U.S. Army said 3.5 percent.And then? No."
    assert sentences(text) == ["Mr. Ross of the U.S. Army said 3.5 percent.", "And then?", "No."]
