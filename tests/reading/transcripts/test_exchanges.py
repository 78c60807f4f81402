import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcript_files import pairs, read, roles

from nonanswer._util.text import squeeze
from nonanswer.errors import NonanswerError

LONG = (
    "We have looked at every line of the budget, and we have spoken to the staff, and our view " * 2
    + "stands."
)


def test_thanks_are_no_question():
    transcript = read("Q: Thank you.\nA: Thanks, everyone.")
    assert len(transcript.turns) == 2
    assert not transcript.exchanges
    assert "no questions" in transcript.warnings[0]


def test_a_roll_call_is_no_question():
    transcript = read("CLERK: Ms. Ross?\nROSS: Here.\nCLERK: Council Member Lee?\nLEE: Present.")
    assert not transcript.exchanges


def test_sub_questions_share_the_turn_and_the_whole_reply():
    reply = "There is much to say about it. " * 100 + "So yes, I will sign."
    first, second = read(f"Q: Thanks. Will you sign the bill? Who drafted the bill?\nA: {reply}").exchanges
    assert (first.question, second.question) == ("Will you sign the bill?", "Who drafted the bill?")
    assert first.answer == second.answer == reply
    assert first.context == "Thanks. Will you sign the bill? Who drafted the bill?"


@pytest.mark.parametrize(
    "reply", ["-- as I said, I’m staying.", "=SUM of it is no.", "Wren Lindqvist.", "Sure."]
)
def test_odd_replies_are_kept_as_they_are(reply):
    assert pairs(read(f"Q: Who is staying on?\nA: {reply}")) == [("Who is staying on?", "A", reply)]


def test_a_reply_is_joined_across_interruptions_with_the_splice_shown():
    transcript = read("""
        Q: Will you cut the grant?
        LEE: We looked at it.

        We will --
        Q: But --
        LEE: -- not cut it.
        Q: Mm-hmm.
        LEE: That is a promise to the town.
    """)
    [exchange] = transcript.exchanges
    assert (
        exchange.answer == "We looked at it. We will --\n\n-- not cut it.\n\nThat is a promise to the town."
    )
    assert not exchange.cut_off


def test_a_question_is_joined_across_a_nod():
    [exchange] = read(
        "Q: Will you publish the --\nLEE: Sure.\nQ: -- audit this week?\nLEE: Not this week."
    ).exchanges
    assert (exchange.question, exchange.answer) == (
        "Will you publish the --\n\n-- audit this week?",
        "Not this week.",
    )


def test_cut_off_and_unanswered_questions():
    transcript = read("""
        ROSS: Did you ever tell the --
        LEE: I will not be lectured on this.
        ROSS: Who paid for the trip?
        LEE: Well, I --
        ROSS: Was it the developer?
        LEE: No.
        ROSS: Will you resign?
        LEE: Thank you, everyone.
    """)
    assert [(e.cut_off, e.answer) for e in transcript.exchanges] == [
        (True, "I will not be lectured on this."),
        (True, "Well, I --"),
        (False, "No."),
        (False, ""),
    ]


def test_neighbouring_reporters_are_not_one_person():
    transcript = read("Q: Is the mayor ill?\nQ: When is the vote?\nLEE: On Monday.")
    assert pairs(transcript) == [("Is the mayor ill?", "", ""), ("When is the vote?", "LEE", "On Monday.")]


def test_a_debate_gives_each_candidate_only_their_own_words():
    transcript = read(f"""
        HOST: Ms. Ross, would you raise the levy?
        LEE: She would.
        ROSS: I would not. {LONG}
        HOST: Mr. Lee?
        LEE: Does anybody believe that? {LONG}
        HOST: Mr. Lee, would you sell the depot?
        LEE: Only at a fair price. {LONG}
        ROSS: That is absurd.
    """)
    assert [(who, answer) for _, who, answer in pairs(transcript)] == [
        ("ROSS", f"I would not. {LONG}"),
        ("LEE", f"Only at a fair price. {LONG}"),
    ]
    assert roles(transcript) == {"HOST": "asker", "LEE": "answerer", "ROSS": "answerer"}


def test_somebody_who_only_calls_on_people_is_neither_asker_nor_answerer():
    transcript = read("""
        CHAIR LEE. Good afternoon. Rates are unchanged.
        PAT VANE. Ann.
        ANN ROSS. Will rates rise?
        CHAIR LEE. They may. Does that help?
        PAT VANE. Let's go to Owen.
        OWEN BRAY. I was wondering about wages.
        CHAIR LEE. They are firm.
    """)
    assert roles(transcript) == {
        "CHAIR LEE": "answerer",
        "PAT VANE": "other",
        "ANN ROSS": "asker",
        "OWEN BRAY": "asker",
    }


def test_a_plan_that_will_go_ahead_is_a_reply():
    assert pairs(read("Q: Is the sale off?\nLEE: The sale will go ahead."))[0][2] == "The sale will go ahead."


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
        ("Mr. Johnson", "Mr. Johnston", 2),
        ("Speaker 1", "Speaker 2", 2),
        ("The President", "The Vice President", 2),
    ],
)
def test_which_labels_are_one_person(first, second, people):
    transcript = read(f"Q: Why now?\n{first}: It is time.\nQ: Why here?\n{second}: It is near.")
    assert len({exchange.speaker for exchange in transcript.exchanges}) == people


WORDS = st.sampled_from(
    ["the", "you", "4:57", "I’m", "U.S.", "Mr.", "Lee,", "--", "“no”", "a", "(sic)", "OK:"]
)
SENTENCE = st.builds(
    lambda start, words, end: f"{start} {' '.join(words)} and that{end}",
    st.sampled_from(["Will you", "We said", "Why is", "Thank you", "So"]),
    st.lists(WORDS, max_size=12),
    st.sampled_from([".", "?", " --"]),
)
SPEECH = st.lists(SENTENCE, min_size=1, max_size=4).map(" ".join).map(squeeze)


@given(st.lists(SPEECH, min_size=4, max_size=10), st.integers(40, 200), st.sampled_from(["\n", "\r\n"]))
def test_quotes_are_verbatim_and_their_speakers_own(speeches, width, newline):
    said = [(("ANN ROSS", "TOM LEE")[n % 2], text) for n, text in enumerate(speeches)]
    paragraphs = [textwrap.fill(f"{who}: {text}", width, break_on_hyphens=False) for who, text in said]
    source = "\n\n".join(paragraphs)
    transcript = read(source.replace("\n", newline).encode())
    assert [(turn.speaker, turn.text) for turn in transcript.turns] == said
    for turn in transcript.turns:
        assert source.split("\n")[int(turn.location.removeprefix("line ")) - 1].startswith(turn.speaker)
    for exchange in transcript.exchanges:
        assert exchange.question in exchange.context
        for who, quote in ((exchange.asker, exchange.context), (exchange.speaker, exchange.answer)):
            assert all((who, piece) in said for piece in quote.split("\n\n") if piece)


FRAGMENTS = [
    "Q",
    "A",
    ":",
    ". ",
    "\n",
    " ",
    "LEE",
    "Mr",
    "(",
    ")",
    "[",
    "?",
    "--",
    ">>",
    "0:01",
    "1",
    "\f",
    "Why",
    ",",
]


@given(
    st.sampled_from(["", "WEBVTT\n\n00:01.000 --> 00:02.000\n", "<p>", "# A\n", "Q: Why?\nLEE: "]),
    st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join),
)
def test_any_text_is_read_or_refused(start, text):
    try:
        transcript = read((start + text).encode())
    except NonanswerError as error:
        assert str(error).startswith("sample: ")
    else:
        assert all(turn.speaker and turn.text and turn.location for turn in transcript.turns)


def test_what_an_answerer_adds_after_a_colleague_is_part_of_their_reply():
    transcript = read(f"""
        Ann Ross: Wren, what about costs? And Tom, what about tariffs?
        Tom Lee: Costs come first.
        Wren Vane: Costs fell. {LONG}
        Tom Lee: Tariffs do not touch us. {LONG}
    """)
    assert [(who, answer) for _, who, answer in pairs(transcript)] == [
        ("Wren Vane", f"Costs fell. {LONG}"),
        ("Tom Lee", f"Costs come first.\n\nTariffs do not touch us. {LONG}"),
    ]


def test_a_chair_who_keeps_order_is_no_answerer():
    sitting = "Ann Ross: Will he act?\nPat Vane: Order. I call the Minister.\nTom Lee: I will act.\n" * 3
    transcript = read(sitting + "Ann Ross: Was that in order?\nPat Vane: It was.\n")
    assert roles(transcript) == {"Ann Ross": "asker", "Pat Vane": "other", "Tom Lee": "answerer"}


def test_one_question_and_a_reply_of_many_paragraphs():
    [exchange] = read(
        "Ann Ross: Will you sign?\nTom Lee: " + f"{LONG}\n\n" * 30 + "So yes, I will sign."
    ).exchanges
    assert exchange.answer.endswith("stands. So yes, I will sign.")


def test_a_heckle_is_not_judged_as_the_reply():
    opening = f"HOST: Mr. Lee, why you?\nLEE: {LONG}\nHOST: Ms. Ross, would you build?\nROSS: {LONG}\n"
    transcript = read(
        opening
        + "HOST: Why should voters prefer you to Mr. Lee, given your record?\nLEE: She has no record.\n"
        f"HOST: Sir, you agreed that each of you would speak uninterrupted.\nROSS: {LONG}"
    )
    assert [exchange.cut_off for exchange in transcript.exchanges] == [False, False, True]


@pytest.mark.parametrize("follow_up", ["Why not?", "Ms. Ross, same question to you."])
def test_a_bare_follow_up_keeps_the_earlier_question(follow_up):
    _, second = read(
        f"HOST: Will you sign the bill?\nLEE: No.\nHOST: {follow_up}\nROSS: It is flawed."
    ).exchanges
    assert (second.question, second.context) == (follow_up, f"Will you sign the bill?\n\n{follow_up}")


def test_a_follow_up_does_not_borrow_another_askers_words():
    _, second = read("BRAY: Will you sign the bill?\nLEE: No.\nROSS: Why not?\nLEE: It is flawed.").exchanges
    assert second.context == "Why not?"


@pytest.mark.parametrize(
    "ask", ["The talks are dead. Your reaction.", "Maybe just some color on the margin."]
)
def test_an_invitation_to_comment_is_a_question(ask):
    assert pairs(read(f"BRAY: {ask}\nLEE: We are hopeful.")) == [(ask, "LEE", "We are hopeful.")]


def test_trailers_and_clips_hold_no_questions():
    transcript = read("""
        HOST: Is the depot doomed? Joining me now is Tom Lee.
        LEE: Good to be here.
        HOST: Listen to this.
        [START TAPE]
        VANE: Would you sign that?
        [END TAPE]
        HOST: Will you sign the bill?
        LEE: No.
        HOST: Can the town cope? Stay with us.
        (COMMERCIAL BREAK)
        HOST: Ms. Ross, will you raise the levy?
        ROSS: I might.
    """)
    assert [question for question, _, _ in pairs(transcript)] == [
        "Will you sign the bill?",
        "Ms. Ross, will you raise the levy?",
    ]


def test_a_guest_with_a_short_interview_is_an_answerer():
    main = "HOST: Will you sign the bill?\nLEE: I may.\n" * 9
    chat = "HOST: Now for the weather.\nVANE: It will rain.\n" * 4
    assert roles(read(main + chat + "HOST: Will you build?\nROSS: I may.\n" * 2))["ROSS"] == "answerer"


@pytest.mark.parametrize(
    "crosstalk",
    [
        "LEE: And I told them-\nHOST: Is the depot safe?\nLEE: … that we would build, and " + LONG[:-1] + "-",
        "HOST: Is the depot safe?\nLEE: Yes, because we-\nROSS: It is not.\nLEE: … fixed the roof.",
        f"HOST: Why did you [crosstalk 00:01:02] the depot?\nLEE: {LONG}",
    ],
)
def test_crosstalk_is_not_judged(crosstalk):
    opening = f"HOST: Mr. Lee, why you?\nLEE: {LONG}\nHOST: Ms. Ross, would you build?\nROSS: {LONG}\n"
    assert [exchange.cut_off for exchange in read(opening + crosstalk).exchanges] == [False, False, True]
