"""Which words are the reply, and whose they are."""

from itertools import groupby

import pytest
from transcript_files import pairs, read, roles

from nonanswer.reading.transcripts import transcript_from_rows
from nonanswer.records import Verdict
from nonanswer.taxonomy import SOUNDNESS

OPENING = "ANN ROSS: Who ordered the review?\nTOM VANE: I did, in March.\n"
LONG = "We have looked at every line of the budget, and spoken to the staff, and our view " * 2 + "stands."
DENIAL = "No, I never took a penny of it."


@pytest.mark.parametrize("nod", ["Yeah.", "Mm-hmm.", "Right.", "Sure.", "Okay, yeah."])
@pytest.mark.parametrize(
    "more",
    [
        "Because the ledger says that you did.",
        "The ledger has your name on it.",
        "-- from the contractor, last spring.",
        "I mean, did any of it reach your account?",
        "From the contractor?",
    ],
)
def test_a_nod_never_stands_in_for_a_denial(nod, more):
    text = f"ANN ROSS: Did you take the money?\nTOM VANE: {nod}\nANN ROSS: {more}\nTOM VANE: {DENIAL}"
    first, *others = read(text).exchanges
    assert "Did you take the money?" in first.question
    assert all(DENIAL in exchange.answer and not exchange.cut_off for exchange in (first, *others))


@pytest.mark.parametrize("nod", ["yeah", "mm-hmm", "yes"])
def test_a_nod_in_text_with_no_punctuation(nod):
    transcript = read(f"""
        Ann Ross: did you ever take any money
        Tom Vane: {nod}
        Ann Ross: from the contractor
        Tom Vane: no i never took a penny of it
        Ann Ross: will you publish the report
        Tom Vane: we will publish it on monday
    """)
    assert pairs(transcript) == [
        ("did you ever take any money\n\nfrom the contractor", "Tom Vane", "no i never took a penny of it"),
        ("will you publish the report", "Tom Vane", "we will publish it on monday"),
    ]


@pytest.mark.parametrize("reply", ["Yes.", "Yeah.", "No.", "No comment."])
def test_a_plain_word_is_a_reply_when_a_new_question_follows(reply):
    transcript = read(
        f"Q: Did you go?\nVANE: {reply}\nQ: Did you stay for the vote?\nVANE: No, I left at six."
    )
    assert [(e.answer, e.cut_off) for e in transcript.exchanges] == [
        (reply, False),
        ("No, I left at six.", False),
    ]


@pytest.mark.parametrize(
    ("question", "heckle", "reply"),
    [
        ("Will you raise taxes?", "Yes, of course he will raise them.", "No, I will not raise taxes."),
        ("Did you sign the lease?", "She did, and she knows it.", "I signed it, and I would again."),
        ("Why did you close the depot?", "Because he does not care.", "We closed it as the roof was unsafe."),
        ("Would you sell the port?", "Here we go again.", "Only at a fair price, and not this year."),
        ("Mr. Vane, would you sell the port?", "I never would.", "Only at a fair price."),
    ],
)
def test_a_heckle_is_not_the_reply(question, heckle, reply):
    transcript = read(f"""
        ANN ROSS: {question}
        BEN COLE: {heckle}
        TOM VANE: {reply}
        ANN ROSS: Mr. Cole, will you close the library?
        BEN COLE: No, it stays open.
    """)
    assert pairs(transcript)[0] == (question, "TOM VANE", reply)
    assert not transcript.exchanges[0].cut_off


@pytest.mark.parametrize(
    ("request_", "again"),
    [
        ("Sorry, could you say that again?", "Will the depot close this year?"),
        ("I didn't catch that.", "The depot. Will it close?"),
        ("Which depot do you mean?", "The one on Mill Lane."),
        ("The depot?", "Yes."),
        ("Sorry?", "Will the depot close?"),
        ("Pardon me?", "The depot. Will it close?"),
    ],
)
def test_a_request_to_repeat_is_not_the_reply(request_, again):
    reply = "No, the depot stays open until the lease ends."
    transcript = read(
        f"{OPENING}ANN ROSS: Will you close the depot?\nTOM VANE: {request_}\n"
        f"ANN ROSS: {again}\nTOM VANE: {reply}"
    )
    assert [(e.answer, e.cut_off) for e in transcript.exchanges[1:]] == [(reply, False)]


@pytest.mark.parametrize(
    "hand_off",
    [
        "Yes. Wren, do you want to take that one?",
        "I'll let Wren answer that.",
        "Great question, Ann. Thanks.",
        "That is one for our finance chief.",
        "Wren has the numbers.",
        "I am going to ask our finance chief to come in on that.",
        "Thanks, Ann. Wren has been closest to this, so I will turn it over to her.",
    ],
)
def test_a_colleagues_answer_goes_under_the_colleagues_name(hand_off):
    reply = "We plan no job cuts this year."
    transcript = read(f"{OPENING}ANN ROSS: Will you cut jobs?\nTOM VANE: {hand_off}\nWREN LEE: {reply}")
    assert pairs(transcript)[1:] == [("Will you cut jobs?", "WREN LEE", reply)]


@pytest.mark.parametrize(
    "question",
    [
        "Mr. Cole and Mr. Vane, did you take the money?",
        "Did either of you take the money?",
        "Did the two of you take the money?",
        "I would like to hear from Mr. Vane and Mr. Cole. Did you take the money?",
        "Did you take the money, Tom and Ben?",
        "For Mr. Vane and for Mr. Cole: did you take the money?",
        "This is for both of you. Did you take the money?",
    ],
)
def test_a_question_to_two_people_gives_a_row_for_each(question):
    transcript = read(
        f"ANN ROSS: {question}\nTOM VANE: No, I did not.\nBEN COLE: I will not comment on that."
    )
    assert [row[1:] for row in pairs(transcript)] == [
        ("TOM VANE", "No, I did not."),
        ("BEN COLE", "I will not comment on that."),
    ]


@pytest.mark.parametrize("foreign", ["(Speaks Welsh.)", "[in Welsh]", "Na.", "Na, bydd yn aros ar agor."])
@pytest.mark.parametrize("label", ["INTERPRETER", "THE TRANSLATOR"])
def test_an_interpreters_words_are_the_speakers(foreign, label):
    said = f"Q: Will you close the library?\nPRESIDENT VANE: {foreign}\n{label}: No, it will stay open.\n"
    [(_, speaker, answer), _] = pairs(read(said + "Q: Who ordered the review?\nPRESIDENT VANE: I did."))
    assert speaker == "PRESIDENT VANE"
    assert answer == "No, it will stay open."


def test_an_interpreters_own_remark_is_quoted_for_nobody_else():
    text = f"{OPENING}INTERPRETER: Could counsel speak more slowly, please.\nANN ROSS: Of course."
    assert pairs(read(text)) == [("Who ordered the review?", "TOM VANE", "I did, in March.")]


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("You took money from the contractor.", "I am not going to comment on that."),
        ("Your own auditor says that the books were cooked.", "No comment."),
        ("You promised a new school and never built it.", "That is simply not true."),
        ("Will you look into the Microsoft deal?", "I am not going to comment on that."),
        ("Can I get a comment on the strike?", "No comment."),
        ("Will you speak up for the nurses?", "I have nothing for you on that."),
    ],
)
def test_a_refusal_is_not_lost_for_the_wording_of_its_question(asked, reply):
    transcript = read(f"{OPENING}ANN ROSS: {asked}\nTOM VANE: {reply}")
    assert [(e.question, e.answer, e.cut_off) for e in transcript.exchanges[1:]] == [(asked, reply, False)]


def test_a_question_that_a_long_statement_follows():
    question = "Mr. Vane, why not simply apply the wording of the lease?"
    statement = "The council relied on those words for two decades, and nobody raised a doubt. " * 6
    transcript = read(
        f"ANN ROSS: {question} {statement}\nTOM VANE: We are looking at several ways.\n{OPENING}"
    )
    assert pairs(transcript)[0] == (question, "TOM VANE", "We are looking at several ways.")


@pytest.mark.parametrize(
    ("second", "speaker"),
    [
        ("And, Prime Minister, will you sell the port?", "PRIME MINISTER VANE"),
        ("And to the Prime Minister: Will you sell the port?", "PRIME MINISTER VANE"),
        ("Will you sell the port, Prime Minister?", "PRIME MINISTER VANE"),
        ("When you wrote to the Prime Minister, did you name a price?", "PRESIDENT LEE"),
    ],
)
def test_a_title_addresses_the_one_who_holds_it(second, speaker):
    transcript = read(f"""
        Q: Mr. President, will you sign the pact? {second}
        PRESIDENT LEE: Yes, I will sign.
        PRIME MINISTER VANE: No, the port is ours.
        Q: Is the talk over?
        PRIME MINISTER VANE: It is.
    """)
    assert [who for _, who, _ in pairs(transcript)[:2]] == ["PRESIDENT LEE", speaker]


def test_passing_a_question_to_somebody_absent_is_the_reply():
    reply = "I'll let the auditor answer that."
    assert pairs(read(f"Q: Was it legal?\nLEE: {reply}")) == [("Was it legal?", "LEE", reply)]


def test_a_name_repeats_a_question_that_was_put_to_a_panel():
    question = "Will each of you testify again?"
    transcript = read(
        f"""
        BRAY: {question} Ms. Vane?
        VANE: I would have to check.
        BRAY: Mr. Lee?
        LEE: Yes.
        BRAY: Ms. Ross?
        ROSS: I cannot promise that.
        BRAY: Ms. Vane?
        VANE: I have nothing to add.
        """,
        answerers=["Vane", "Lee", "Ross"],
    )
    assert pairs(transcript) == [
        (question, "VANE", "I would have to check."),
        (question, "LEE", "Yes."),
        (question, "ROSS", "I cannot promise that."),
    ]


@pytest.mark.parametrize(
    "reply",
    ["We are looking at a range of options.", "I will not comment on that.", "Ben wants that, but I do not."],
)
def test_an_evasion_is_not_replaced_by_a_rivals_answer(reply):
    text = (
        f"{OPENING}ANN ROSS: Will you close the library?\nTOM VANE: {reply}\nBEN COLE: Yes, I would close it."
    )
    assert pairs(read(text))[1:] == [("Will you close the library?", "TOM VANE", reply)]


@pytest.mark.parametrize("reply", ["No.", "No. Wren, do you want to add to that?"])
def test_a_denial_stands_although_a_colleague_adds_to_it(reply):
    transcript = read(f"{OPENING}ANN ROSS: Will you cut jobs?\nTOM VANE: {reply}\nWREN LEE: {LONG}")
    assert pairs(transcript)[1:] == [("Will you cut jobs?", "TOM VANE", reply)]


@pytest.mark.parametrize(
    "reply",
    [
        "-- as I said, I’m staying.",
        "=SUM of it is no.",
        "Wren Lindqvist.",
        "Sure.",
        "Sorry, where do you mean? Here or at the lock?",
    ],
)
def test_odd_replies_are_kept_as_they_are(reply):
    [exchange] = read(f"Q: Will you be staying on as mayor?\nA: {reply}").exchanges
    assert (exchange.answer, exchange.cut_off) == (reply, False)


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


def test_a_no_that_breaks_into_a_question_is_the_reply_to_that_question():
    transcript = read("""
        Q: Does the closure hurt the talks?
        VANE: Go ahead, Kelly.
        Q: Was there any link between the closure and the visit of the minister —
        VANE: No.
        Q: — if — okay. And when will the depot open again?
        VANE: In May.
    """)
    assert [e.question[:18] for e in transcript.exchanges if e.answer == "No."] == ["Was there any link"]


def test_not_having_heard_can_be_the_answer():
    text = "Q: Did you hear the alarm?\nA: I did not hear that.\nQ: Who tested the alarm?\nA: The porter did."
    assert [answer for _, _, answer in pairs(read(text))] == ["I did not hear that.", "The porter did."]


def test_neighbouring_reporters_are_not_one_person():
    transcript = read("Q: Is the mayor ill?\nQ: When is the vote?\nLEE: On Monday.")
    assert {e.question: e.answer for e in transcript.exchanges} == {
        "Is the mayor ill?": "",
        "When is the vote?": "On Monday.",
    }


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


def test_each_colleague_gets_the_question_that_was_put_to_them():
    transcript = read(f"""
        Ann Ross: Wren, what about costs? And Tom, what about tariffs?
        Tom Lee: Costs come first.
        Wren Vane: Costs fell. {LONG}
        Tom Lee: Tariffs do not touch us. {LONG}
    """)
    costs, tariffs = transcript.exchanges
    assert (costs.speaker, costs.answer) == ("Wren Vane", f"Costs fell. {LONG}")
    assert tariffs.speaker == "Tom Lee"
    assert tariffs.answer.endswith(f"Tariffs do not touch us. {LONG}")


def test_one_question_and_a_reply_of_many_paragraphs():
    [exchange] = read(
        "Ann Ross: Will you sign?\nTom Lee: " + f"{LONG}\n\n" * 30 + "So yes, I will sign."
    ).exchanges
    assert exchange.answer.endswith("stands. So yes, I will sign.")


@pytest.mark.parametrize("label", ["Q", "QUESTION"])
@pytest.mark.parametrize("remark", ["So nobody in the building has read the audit at all.", "On the ferry."])
def test_a_short_reply_is_not_joined_to_the_next(label, remark):
    transcript = read(f"""
        {label}: Has the mayor read the audit?
        MS VANE: I have nothing on that.
        {label}: {remark}
        MS VANE: That is a matter that we will take up in the spring.
    """)
    assert transcript.exchanges[0].answer == "I have nothing on that."


@pytest.mark.parametrize("nod", ["Mm-hmm.", "Yeah."])
def test_a_nod_in_a_sentence_that_has_no_dash(nod):
    transcript = read(f"""
        BRAY: Will you sell the depot before
        VANE: {nod}
        BRAY: the election?
        VANE: We have had offers, and
        BRAY: Thank you.
        VANE: we will take the best.
    """)
    assert pairs(transcript) == [
        (
            "Will you sell the depot before\n\nthe election?",
            "VANE",
            "We have had offers, and\n\nwe will take the best.",
        )
    ]


def test_text_with_no_punctuation_does_not_run_on():
    transcript = read("BRAY: did you sign it\nVANE: yes\nBRAY: and the lease did you read it\nVANE: i did")
    assert pairs(transcript)[0] == ("did you sign it", "VANE", "yes")


def test_a_reply_goes_on_once_the_chair_has_restored_order():
    order = "Order. " + "The House will hear the reply, however long that takes. " * 4
    transcript = read(f"""
        Tom Bray: Will she resign?
        Wren Vane: We have built more homes—[Interruption.]
        Mr Speaker: {order}
        Wren Vane: So no, I will not.
    """)
    assert transcript.exchanges[0].answer == "We have built more homes—[Interruption.]\n\nSo no, I will not."


@pytest.mark.parametrize("denial", ["No, I never touched them.", "Absolutely not."])
def test_a_yes_does_not_stand_in_for_the_denial_that_follows(denial):
    text = f"ROSS: Did you alter the figures?\nVANE: Yes.\nROSS: The ones sent to the bank.\nVANE: {denial}"
    [exchange] = read(text).exchanges
    assert exchange.question.startswith("Did you alter the figures?")
    assert exchange.answer == f"Yes.\n\n{denial}"


def test_a_reply_with_no_punctuation_ends_at_the_next_question():
    transcript = read("""
        Ross: did you shred the files
        Vane: absolutely not
        Ross: will you hand them over
        Vane: we will next week
    """)
    assert [exchange.answer for exchange in transcript.exchanges] == ["absolutely not", "we will next week"]


@pytest.mark.parametrize(
    "reply",
    [
        "I [inaudible].",
        "Well, we (indiscernible 00:12:03)",
        "I, uh, [unintelligible].",
        "The, um -- (inaudible)",
    ],
)
def test_a_reply_that_is_unheard_after_its_first_words_gets_no_label(reply):
    _, row = read(f"{OPENING}ANN ROSS: Did you approve the payment?\nTOM VANE: {reply}").exchanges
    assert (row.answer, row.cut_off) == (reply, True)


def test_a_reply_that_may_go_on_in_a_row_with_no_speaker_gets_no_label():
    said = [("Ross", "Will the ferry run?"), ("Vane", "Well."), ("", "No, it stops in November.")]
    said += [("Ross", "Who approved the fare rise?"), ("Vane", "I would rather not say.")]
    rows = [(f"row {n}", {"speaker": who, "text": text}) for n, (who, text) in enumerate(said)]
    transcript = transcript_from_rows(rows, "sample")
    assert [exchange.cut_off for exchange in transcript.exchanges] == [True, False]
    assert [part.location for part in transcript.unread] == ["row 2"]


@pytest.mark.parametrize(
    "order",
    ["Order, order. He will be heard.", "Quiet, please.", "Members will come to order.", "Your time is up."],
)
def test_a_chair_who_only_keeps_order_is_no_answerer(order):
    transcript = read(f"""
        Ann Ross: Will you fund the school?
        Gail Dunn: {order}
        Tom Vane: We will fund it from April.
        Ann Ross: Who is paying for it?
        Gail Dunn: {order}
    """)
    assert roles(transcript) == {"Ann Ross": "asker", "Gail Dunn": "other", "Tom Vane": "answerer"}
    assert [row[1:] for row in pairs(transcript) if row[2]] == [("Tom Vane", "We will fund it from April.")]
    assert [(e.question, why) for e, why in transcript.missed] == [
        ("Who is paying for it?", "not put to an answerer")
    ]


@pytest.mark.parametrize("put", ["(Interprets.)", "¿Vio usted al conductor del camión?"])
def test_the_interpreted_question_is_not_the_reply(put):
    text = f"{OPENING}ANN ROSS: Did you see the driver?\nINTERPRETER: {put}\nTOM VANE: Yes, I saw him."
    assert pairs(read(text))[1:] == [("Did you see the driver?", "TOM VANE", "Yes, I saw him.")]


def test_an_editors_footer_leaves_the_last_reply_its_label():
    text = "**Will it close?**\n\nNo.\n\n**Who pays?**\n\nThe town pays.\n\n*Write to us with your views.*"
    assert [(e.answer, e.cut_off) for e in read(text).exchanges] == [
        ("No.", False),
        ("The town pays.", False),
    ]


def test_both_of_your_records_does_not_put_a_question_to_two_people():
    asked = "ANN ROSS: I have read both of your records. Why should voters elect you?"
    transcript = read(f"{asked}\nTOM VANE: {LONG}\nBEN COLE: Your son took the money.")
    assert [exchange.speaker for exchange in transcript.exchanges] == ["TOM VANE"]


@pytest.mark.parametrize(
    "first",
    [
        "I'm not the scientist here, so I'll ask our chief chemist to speak to that.",
        "Chemistry is a mystery to me, but luckily I brought an expert.",
        "I only cut ribbons. The woman with the test tubes is on my right.",
        "I don't know the technical side well enough, and our head of testing does.",
        "As safe as a swamp, folks.",
        "No.",
    ],
)
def test_an_answer_that_follows_somebody_elses_brief_turn_is_never_dropped_in_silence(first):
    answer = "It is safe. Every sample since Monday has been clean."
    transcript = read(
        f"{OPENING}ANN ROSS: Is the water safe to drink?\nTOM VANE: {first}\nEVE PIKE: {answer}"
    )
    shown = [*transcript.exchanges, *(missed.exchange for missed in transcript.missed)]
    assert [row.question for row in shown if row.answer == answer] == ["Is the water safe to drink?"]


def test_a_turn_that_may_only_hand_off_gets_no_label():
    hand_off = "I'm not the scientist here, so I'll ask our chief chemist to speak to that."
    transcript = read(f"""
        {OPENING}ANN ROSS: Is the water safe to drink?
        TOM VANE: {hand_off}
        EVE PIKE: It is safe. Every sample since Monday has been clean.
    """)
    assert hand_off not in [row.answer for row in transcript.exchanges if not row.cut_off]


def test_a_question_that_either_colleague_may_have_taken_gets_no_label():
    text = (
        f"ANN ROSS: Why did margins rise? And when will the plant open?\nTOM VANE: {LONG}\nEVE PIKE: {LONG}"
    )

    def find_takers(for_eve):
        """The rows of the last question, if the model finds Eve's reply this many times likelier."""

        def judge(rows):
            odds = [for_eve if row.speaker == "EVE PIKE" else 1 for row in rows]
            soundness = (dict(zip(SOUNDNESS, (each, 0.001, 1), strict=True)) for each in odds)
            return [Verdict(row, "classified", "stand-in", soundness=next(soundness)) for row in rows]

        rows = read(text, judge=judge).exchanges
        return [(row.speaker, row.cut_off) for row in rows if "plant" in row.question]

    outcomes = [takers for takers, _ in groupby(find_takers(2**n) for n in range(-3, 7))]
    assert outcomes == [
        [("TOM VANE", False)],
        [("TOM VANE", True), ("EVE PIKE", True)],
        [("EVE PIKE", False)],
    ]


def test_a_panels_replies_are_not_listed_as_missed_questions():
    transcript = read("""
        Chair: Do you support the bypass?
        Ann Cho: Yes, I do.
        Bea Webb: No, it would ruin the valley.
        Cal Diaz: I haven't made up my mind.
    """)
    assert [row.speaker for row in transcript.exchanges] == ["Ann Cho", "Bea Webb", "Cal Diaz"]
    assert not transcript.missed
