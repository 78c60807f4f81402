"""Labels that are easy to miss, and what stands among the speech without being any."""

import io
import json

import docx
import pytest
from transcript_files import pairs, read

from nonanswer.errors import NonanswerError
from nonanswer.reading.transcripts import read_transcript

ASKED = ["Will you close the depot?", "Who paid for the trip?", "When does the review end?"]
REPLIED = ["No, it stays open.", "We paid for it.", "I can't say that today."]


def said(transcript):
    return [(turn.speaker, turn.text) for turn in transcript.turns]


def interview(template):
    rounds = enumerate(zip(ASKED, REPLIED, strict=True), 1)
    return "".join(template.format(n=n, q=q, a=a) for n, (q, a) in rounds)


def expected(asker, answerer):
    return [turn for q, a in zip(ASKED, REPLIED, strict=True) for turn in ((asker, q), (answerer, a))]


@pytest.mark.parametrize(
    ("template", "asker", "answerer"),
    [
        ("    Mr. BRAY. {q}\n    Ms. VANE. {a}\n", "Mr. BRAY", "Ms. VANE"),
        ("GEN. BRAY: {q}\nSEC. VANE: {a}\n", "GEN. BRAY", "SEC. VANE"),
        ("[{n}.] Q. {q}\nTHE PRESIDENT. {a}\n", "Q", "THE PRESIDENT"),
        ("- BRAY: {q}\n- VANE: {a}\n", "BRAY", "VANE"),
        ("Q {q} MS. VANE: {a} ", "Q", "MS. VANE"),
        ("Q. {q} The President. {a} ", "Q", "The President"),
        ("TOM BRAY: {q} SEN. WREN VANE (D-OH): {a} ", "TOM BRAY", "SEN. WREN VANE"),
        ("<Q - Tom Bray - Acme>: {q}\n<A - Wren Vane>: {a}\n", "Tom Bray", "Wren Vane"),
        ("Q - Tom Bray {{BIO 17 <GO>}}\n{q}\nA - Wren Vane {{BIO 18 <GO>}}\n{a}\n", "Tom Bray", "Wren Vane"),
        ("Tom Bray  10{n}:03\n{q}\n\nWren Vane  10{n}:09\n{a}\n\n", "Tom Bray", "Wren Vane"),
        ("Tom Bray - {q}\nWren Vane - {a}\n", "Tom Bray", "Wren Vane"),
        ("Tom Bray (\n0{n}:10\n):\n{q}\nWren Vane (\n0{n}:20\n):\n{a}\n", "Tom Bray", "Wren Vane"),
        ("[00:0{n}:10] **Tom Bray:** {q}\n\n[00:0{n}:20] **Wren Vane:** {a}\n\n", "Tom Bray", "Wren Vane"),
        ("Tom Bray\nShare\n{q}\n\nThe Minister\n(Wren Vane)\nShare\n{a}\n\n", "Tom Bray", "Wren Vane"),
        ("Town Hall Briefing\nBRAY: {q}\nVANE: {a}\nPage {n} of 3\n", "BRAY", "VANE"),
        ("BRAY: {q}\n\n4 May 2005 : Column 31{n}\n\nVANE: {a}\n\n[[Page {n}]]\n\n", "BRAY", "VANE"),
        ("<p><b>{q}</b></p><p>{a}</p>", "Q", "A"),
        ("**Q: {q}**\n\n{a}\n\n", "Q", "A"),
        ("<p><b>{q}</b></p><p>Vane: {a}</p>", "Q", "Vane"),
    ],
)
def test_each_person_gets_their_words_and_nothing_else(template, asker, answerer):
    assert said(read(interview(template))) == expected(asker, answerer)


def test_a_chair_whose_only_label_is_a_form_of_address():
    transcript = read(interview("Mr. Chairman. {q}\nMs. Vane. {a}\n") * 2)
    assert said(transcript) == expected("Mr. Chairman", "Ms. Vane") * 2


def test_a_wrapped_first_line_is_not_taken_for_a_job():
    opening = "Thanks, Wren. Today the President told Speaker"
    transcript = read(f"Tom Bray\n{opening}\nLee to wait.\n" + interview("Wren Vane\n{a}\nTom Bray\n{q}\n"))
    assert transcript.turns[0].text == f"{opening} Lee to wait."


def test_bold_questions_in_word():
    document, file = docx.Document(), io.BytesIO()
    for who, text in expected("Q", "A"):
        document.add_paragraph().add_run(text).bold = who == "Q"
    document.save(file)
    assert said(read(file.getvalue())) == expected("Q", "A")


def test_unlabelled_replies_are_not_given_to_a_colleague_who_spoke_once():
    page = interview("<p><b>{q}</b></p><p>{a}</p>").replace("We paid", "de Vane: We paid")
    assert [who for _, who, _ in pairs(read(page))] == ["(unnamed)", "de Vane", "(unnamed)"]


def test_replies_with_no_mark_at_all_are_refused():
    with pytest.raises(NonanswerError, match="only the questions are labelled"):
        read(interview("Q: {q}\n\n{a}\n\n"))


def test_segments_under_results(tmp_path):
    segments = [{"speaker": who, "transcript": text} for who, text in expected(0, 1)]
    (tmp_path / "call.json").write_text(json.dumps({"results": {"utterances": segments}}))
    assert said(read_transcript(tmp_path / "call.json")) == expected("0", "1")


def test_a_label_under_a_heading_in_capitals():
    transcript = read("""
        Mr. BRAY. We will hear from
        our witness.
        STATEMENT OF WREN VANE,
        RAIL ADMINISTRATION
        Ms. VANE. Thank you, Mr. Chairman. Our agency
        inspects the track.
        Mr. BRAY. Is it safe?
        Ms. VANE. It is.
    """)
    assert said(transcript)[:2] == [
        ("Mr. BRAY", "We will hear from our witness."),
        ("Ms. VANE", "Thank you, Mr. Chairman. Our agency inspects the track."),
    ]


@pytest.mark.parametrize("guest", ["Secretary Lee", "Operator"])
def test_a_label_in_another_style(guest):
    transcript = read(interview("TOM BRAY. {q}\nWREN VANE. {a}\n") + f"{guest}: That is all for today.")
    assert said(transcript)[-2:] == [("WREN VANE", REPLIED[-1]), (guest, "That is all for today.")]


@pytest.mark.parametrize(
    "ending",
    [
        "Content and Programming Copyright 2024 Desk Network.",
        "---\n\nTom Bray is a staff writer.",
        "NOTE: This was the sixtieth conference.",
        "Several hon. Members rose—",
    ],
)
def test_what_ends_the_page_is_not_in_the_last_reply(ending):
    assert said(read(interview("BRAY: {q}\n\nVANE: {a}\n\n") + ending)) == expected("BRAY", "VANE")


@pytest.mark.parametrize("words", ["Prices rose —", "The book, copyright 2019, says so."])
def test_speech_that_looks_like_a_note_is_kept(words):
    assert read(interview("BRAY: {q}\n\nVANE: {a}\n\n") + words).turns[-1].text.endswith(words)


def test_the_records_notes_after_a_speech_in_xml():
    note = '<p class="italic">Question put.</p>'
    template = '<speech speakername="Tom Bray"><p>{q}</p></speech><speech speakername="Wren Vane"><p>{a}</p>'
    transcript = read(f"<publicwhip>{interview(template + note + '</speech>')}</publicwhip>")
    assert said(transcript) == expected("Tom Bray", "Wren Vane")


def test_a_raised_decimal_point_is_not_a_court_reporters_padding():
    transcript = read("·1· ·Q.· ·How much?\n·2· ·A.· ·It was 4·3%.\n·3· ·Q.· ·Why?\n·4· ·A.· ·Costs rose.")
    assert transcript.turns[1].text == "It was 4·3%."


TRIAL = """
    WREN VANE,
    having been duly sworn, testified as follows:
    Q. Did you sign the lease?
    A. I did.
    MR. BRAY: We call Tom Lee.
    TOM LEE, DEFENSE WITNESS, SWORN
    Q. Did you read the lease?
    MR. BRAY: Objection.
    THE WITNESS: I did not.
    Q. You never saw it.
    A. Never.
"""


def test_each_sworn_witness_is_a_person():
    assert [who for _, who, _ in pairs(read(TRIAL))] == ["A (WREN VANE)", "A (TOM LEE)", "A (TOM LEE)"]
    assert ("MR. BRAY", "We call Tom Lee.") in said(read(TRIAL))
    assert {e.speaker for e in read(TRIAL, answerers=["Lee"]).exchanges if e.answer} == {"A (TOM LEE)"}


@pytest.mark.parametrize(
    ("bold", "italic", "plain"),
    [("**{}**\n\n", "*{}*\n\n", "{}\n\n"), ("<p><b>{}</b></p>", "<p><i>{}</i></p>", "<p>{}</p>")],
)
def test_prompts_are_set_like_the_questions_and_credits_are_not(bold, italic, plain):
    rounds = list(zip(ASKED, REPLIED, strict=True))
    rounds.insert(1, ("The union calls it “a sham”", "The union is wrong."))
    rounds.append(("Tell me about your plans:", "I have none."))
    page = "".join(bold.format(q) + plain.format(a) for q, a in rounds)
    transcript = read(page + italic.format("Tom Bray writes on rail.") + plain.format("Subscribe today."))
    assert [(q, a) for q, _, a in pairs(transcript)] == rounds


def test_capitals_that_end_a_wrapped_sentence_are_no_speaker():
    transcript = read(interview("TOM BRAY. {q}\nCHAIR VANE. {a}\n") + "We watch the\nCORE CPI. It is flat.")
    assert said(transcript)[-1] == ("CHAIR VANE", f"{REPLIED[-1]} We watch the CORE CPI. It is flat.")


@pytest.mark.parametrize(
    ("note", "goes_on"),
    [
        ("(Whereupon, the witness read the lease.)", True),
        ("(Whereupon, Exhibit 2 was\nmarked.)", True),
        ("(Whereupon, the deposition was\nadjourned.)", False),
        ("(Whereupon, at 4:10 p.m., the witness left.)", False),
    ],
)
def test_only_a_note_that_ends_the_sitting_ends_the_reply(note, goes_on):
    [exchange] = read(f"Q. Did you sign?\nA. I did.\n{note}\nThat is not my name.").exchanges
    assert exchange.answer.endswith("not my name." if goes_on else "I did.")
