"""Who is a speaker: labels that are mistyped, and words that only look like labels."""

import pytest
from documents import TALK, read_speeches, renamed, said, written

LOUD = renamed("ANN ROSS", "TOM VANE")


def with_line(line, talk=TALK):
    """A line in the first reply, in a transcript in which each turn has one."""
    return written("{who}: {text}\n", talk[:2]) + f"{line}\n" + written("{who}: {text}\n", talk[2:])


@pytest.mark.parametrize("name", ["PAGE", "Page", "Best", "Date", "WELL", "Good", "May", "Read", "NOTE"])
def test_any_word_that_recurs_as_a_label_is_a_speaker(name):
    talk = [*(LOUD if name.isupper() else TALK)]
    talk[2:2] = [(name, "That is a lie.")]
    talk.append((name, "It is the same old page."))
    assert said(written("{who}: {text}\n\nAnd so on.\n\n", talk)) == [(w, f"{t} And so on.") for w, t in talk]


@pytest.mark.parametrize(
    ("talk", "who", "words"),
    [
        (LOUD, "PAGE", "That is a lie."),
        (LOUD, "Ben Cole", "I disagree."),
        (LOUD, "MR. COLE", "Thank You, Mr. Chairman"),
        (TALK, "Ben Cole", "Nonsense."),
        (TALK, "Audience member", "Shame."),
    ],
)
def test_somebody_who_speaks_once(talk, who, words):
    assert said(with_line(f"{who}: {words}", talk)) == [*talk[:2], (who, words), *talk[2:]]


@pytest.mark.parametrize(
    "lines",
    [
        "Gannet Street: closes in May.\nMill Lane: stays open.",
        "Gannet Street: It closes in May.\nMill Lane: It stays open.",
        "Here is the one change:\nGannet Street: Closed.",
        "Gannet Street: £2 million.\nMill Lane: £3 million.",
        "Gannet Street: closes in May.",
        "Monday: Nine to five.\nTuesday: Closed.",
        "North Yard: shuts.\nSouth Yard: stays.\nNorth Yard: ten go.\nSouth Yard: five go.",
        "Budget: it is balanced.",
        "Phase 1: We close the yard.",
        "Look: We did our best.",
        "The lease: It runs to May.",
    ],
)
def test_a_list_or_a_lead_in_is_part_of_the_reply(lines):
    assert said(with_line(lines)) == [
        TALK[0],
        ("Tom Vane", " ".join([TALK[1][1], *lines.split("\n")])),
        *TALK[2:],
    ]


@pytest.mark.parametrize("heading", ["PART TWO: THE ROOF", "Topic: The Roof", "Roof Repairs:", "## The roof"])
def test_a_heading_between_turns_is_no_speaker_and_no_speech(heading):
    assert said(with_line(heading)) == TALK


@pytest.mark.parametrize("heading", ["## Looking Ahead", "**Looking Ahead**", "The Lease"])
def test_a_heading_among_names_on_lines_of_their_own(heading):
    text = written("{who}\n\n{text}\n\n").replace("No. ", f"No.\n\n{heading}\n\n")
    assert said(text) == TALK


@pytest.mark.parametrize(
    "wrapped",
    [
        "above all real\nU.S. GDP. Yes.",
        "above all\nCORE CPI. Yes, and\nCORE CPI. Yes.",
        "one thing.\nU.K. GDP. Yes.",
    ],
)
def test_capitals_that_start_a_wrapped_line_are_no_speaker(wrapped):
    talk = [LOUD[0], ("TOM VANE", f"We watch {wrapped}"), *LOUD[2:]]
    assert said(written("{who}. {text}\n", talk)) == [(who, text.replace("\n", " ")) for who, text in talk]


def test_a_new_speaker_after_a_turn_that_lacks_its_stop():
    talk = [LOUD[0], ("TOM VANE", "It stays open"), ("BEN COLE", "Why?"), LOUD[3]]
    assert said(written("{who}. {text}\n", talk)) == talk


@pytest.mark.parametrize(
    ("talk", "typed", "who"),
    [
        (LOUD, "BEN COLE; ", "BEN COLE"),
        (LOUD, "Ben Cole; ", "Ben Cole"),
        (LOUD, "BEN COLE ", "BEN COLE"),
        (LOUD, "BEN COLE. ", "BEN COLE"),
        (LOUD, "BEN COLE - ", "BEN COLE"),
        (LOUD, "ANN ROSS, ", "ANN ROSS"),
        (LOUD, "ann ross: ", "ANN ROSS"),
        (renamed("ROSS", "VANE"), "COLE; ", "COLE"),
        (TALK, "Ben Cole - ", "Ben Cole"),
        (TALK, "Ann Ross;", "Ann Ross"),
        (TALK, "Ann Ross. ", "Ann Ross"),
        (TALK, "Ann Ross ", "Ann Ross"),
        (renamed("Q", "A"), "Q; ", "Q"),
    ],
)
def test_a_mistyped_label_is_mended(talk, typed, who):
    text = written("{who}: {text}\n", talk * 2).replace(f"{talk[2][0]}: Who", f"{typed}Who", 1)
    assert [(name.upper(), words) for name, words in said(text)[1:4]] == [
        (name.upper(), words) for name, words in (talk[1], (who, talk[2][1]), talk[3])
    ]


@pytest.mark.parametrize("typed", ["TOM VANE; ", "TOM VANE ", "Tom Vane; "])
def test_a_mistyped_label_of_a_reply(typed):
    assert said(written("{who}: {text}\n", LOUD).replace("TOM VANE: No", f"{typed}No")) == LOUD


@pytest.mark.parametrize(
    ("talk", "typed"),
    [
        (TALK, "\nBen Cole Who"),
        (TALK, "\nWho"),
        (TALK, " Ann Ross: Who"),
        (TALK, " Ben Cole: Who"),
        (LOUD, " BEN COLE: Who"),
        (LOUD, " ANN ROSS; Who"),
    ],
)
def test_words_that_may_be_anothers_are_reported_and_not_quoted(talk, typed):
    speeches, notes = read_speeches(written("{who}: {text}\n", talk).replace(f"\n{talk[2][0]}: Who", typed))
    assert [(s.speaker, s.text) for s in speeches if not s.doubt] == [talk[0], talk[1], talk[3]]
    [unread], [warning] = notes.unread, notes.warnings
    assert unread.text.endswith("the new roof?")
    assert unread.location in warning


def test_calling_on_somebody_is_not_their_label():
    text = written("{who}: {text}\n").replace("ends.\n", "ends.\nAnn Ross. Go ahead.\n")
    assert said(text)[1] == ("Tom Vane", f"{TALK[1][1]} Ann Ross. Go ahead.")


@pytest.mark.parametrize(
    ("oath", "people"),
    [
        ("{}, having been duly sworn, testified:", ["Ann Ross", "Tom Vane"]),
        (
            "{},\ncalled by the town, was first duly\nsworn and testified as follows:",
            ["ANN ROSS", "TOM VANE"],
        ),
        ("{} (affirmed)", ["MS ANN ROSS", "MR TOM VANE"]),
        ("(The witness was sworn.)", ["witness 1", "witness 2"]),
    ],
)
def test_each_witness_and_counsel_has_a_label_of_their_own(oath, people):
    parts = zip(people, ["MR. LEE", "MS. BRAY"], strict=True)
    text = "".join(
        f"{oath.format(who)}\nBY {counsel}:\nQ. Did you sign?\nA. I did.\n" for who, counsel in parts
    )
    labels = ["Q (MR. LEE)", f"A ({people[0]})", "Q (MS. BRAY)", f"A ({people[1]})"]
    assert said(text) == list(zip(labels, ["Did you sign?", "I did."] * 2, strict=True))


def test_a_witness_who_speaks_of_an_oath_stays_one_person():
    assert [who for who, _ in said("Q. When?\nA. When Tom Vane\nwas duly sworn.\nQ. Why?\nA. Cost.")] == [
        *"QAQA"
    ]


@pytest.mark.parametrize(
    ("template", "ending"),
    [
        ("{who}: {text}\n", "\nYes, you can subscribe for $5."),
        ("{who}: {text}\n\n", "This interview has been edited for length and clarity. Subscribe."),
        ("{who}: {text}\n\n", "This transcript was lightly edited."),
        ("{who}: {text}\n", "Read more at https://example.org today."),
        ("{who}: {text}\n\n", "Editor's note: The roof was mended in May."),
        ("{who}: {text}\n\n", "Ann Ross is our transport reporter."),
        ("{who}: {text}\n\n", "(Reporting by Ann Ross; editing by Ben Cole)\nOur standards."),
        ("**{who}:** {text}\n\n", "*Write to us with your views.*"),
    ],
)
def test_the_editors_last_words_are_not_the_speakers(template, ending):
    assert said(written(template) + ending) == TALK


@pytest.mark.parametrize(
    "note",
    [
        " [Editor's note: it shut in May.] ",
        " (Ed. note: it shut\nin May.) ",
        " [Note: see below] ",
        " [The council later said that it shut in May.] ",
        "\nEditor's note: It shut in May.\n",
        "\n\nCorrection: It shut in May.\n\n",
    ],
)
def test_an_editors_note_inside_a_reply(note):
    assert said(written("{who}: {text}\n").replace("No. ", f"No.{note}")) == TALK


@pytest.mark.parametrize("subheading", ["A hard winter", "The Long Wait", "“We were wrong.”"])
@pytest.mark.parametrize("bold", ["**{}**\n\n", "<p><b>{}</b></p>"])
def test_a_subheading_in_a_reply_is_no_question(subheading, bold):
    plain = bold.replace("**", "").replace("<b>", "").replace("</b>", "")
    (_, first), (_, _), (_, second), (_, last) = TALK
    parts = [first, "No.", subheading, "It stays open until the lease ends.", second, last]
    assert said("".join((plain if n % 2 else bold).format(p) for n, p in enumerate(parts))) == renamed(
        "Q", "A"
    )


@pytest.mark.parametrize("footer", ["Depot Inquiry Day {n}", "Town Hall Briefing\n{n}", "1{n}"])
def test_a_footer_in_text_that_has_lost_its_page_breaks(footer):
    text = written("{who}: {text}\n").replace("open ", f"open\n{footer.format(n=1)}\n")
    assert said(text.replace("several ", f"several\n{footer.format(n=2)}\n")) == TALK


@pytest.mark.parametrize("number", ["Q1. {} (900123)", "T2. {} [123456]", "{} (AQO 187/10)"])
def test_the_numbers_that_hansard_gives_a_question(number):
    talk = [("Ann Ross", number.format(TALK[0][1])), *TALK[1:]]
    assert said(written("{who}\n{text}\n", talk)) == TALK


def test_hundreds_of_numbered_turns():
    assert said(written("{n}\t{who}\t{text}\n", TALK * 40)) == TALK * 40


def test_a_long_passage_under_no_label_is_reported_as_unread():
    _, notes = read_speeches("Will it rain? Nobody knows.\n" + written("{who}: {text}\n"))
    assert notes.unread == [("line 1", "Will it rain? Nobody knows.", "under no speaker's label")]


def test_both_voices_of_a_radio_clip_are_recorded_though_both_are_also_live():
    live = "BRAY, HOST: Will you sell?\nVANE: No.\nROSS: He will.\n"
    speeches, _ = read_speeches(
        f"{live}(SOUNDBITE OF ARCHIVED RECORDING)\nROSS: Well?\nVANE: Yes.\nBRAY: Why?"
    )
    assert [speech.recorded for speech in speeches] == [False, False, False, True, True, False]


def test_a_last_paragraph_that_is_set_apart_is_reported_as_unread():
    _, notes = read_speeches(written("{who}: {text}\n") + "\nIt will be slate.")
    assert [part.text for part in notes.unread] == ["It will be slate."]


def test_a_short_last_paragraph_with_no_stop_is_no_heading():
    assert said(with_line("No"))[1] == ("Tom Vane", f"{TALK[1][1]} No")


def test_a_list_in_a_reply_under_q_and_a():
    assert said("Q: Which?\nA: One.\nMill Lane: shuts.\nQ: Why?")[1] == ("A", "One. Mill Lane: shuts.")


def test_a_time_that_is_the_whole_reply():
    assert said("ROSS: When?\nVANE: 10:30\nROSS: Why?\nVANE: Tides.")[1] == ("VANE", "10:30")


@pytest.mark.parametrize("asker", ["kim: ", "Kim ", "Kim - "])
@pytest.mark.parametrize("replier", ["Lee ", "Lee. "])
def test_two_mistyped_labels_in_a_row_misquote_nobody(asker, replier):
    talk = renamed("KIM", "LEE")
    clean = written("{who}: {text}\n", talk[:2])
    text = f"{clean}{asker}{talk[2][1]}\n{replier}I would rather not say.\n{clean}"
    speeches, notes = read_speeches(text)
    assert {(s.speaker, s.text) for s in speeches if not s.doubt} <= set(talk)
    assert notes.unread[-1].text.endswith("I would rather not say.")


@pytest.mark.parametrize("talk", [TALK, renamed("Q", "A")])
@pytest.mark.parametrize(
    "item",
    [
        "Northfield: We keep it.",
        "Staffing: It falls by ten.",
        "Sea Queen: It is sold.",
        "Harbour Office: That one closes.",
        "Northern Star: I sold it in May.",
        "Plan B: We wait.",
    ],
)
def test_a_lone_item_that_may_be_a_turn_is_reported(talk, item):
    speeches, notes = read_speeches(with_line(item, talk))
    assert {speech.speaker for speech in speeches} == {who for who, _ in talk}
    assert [(part.location, part.text) for part in notes.unread] == [("line 3", item)]


def test_a_mended_label_draws_one_warning():
    talk = renamed("KIM", "LEE") * 2
    _, notes = read_speeches(written("{who}: {text}\nSo.\n", talk).replace("KIM: Who", "kim: Who", 1))
    assert notes.warnings == ["sample: at line 5, a mistyped label was read as that of KIM."]


@pytest.mark.parametrize(
    ("template", "people"),
    [
        ("{who}. {text}\n", ("ANN ROSS", "TOM VANE JR.")),
        ("{who}. {text}\n", ("ANN ROSS", "TOM VANE, JR")),
        ("{who}. {text}\n", ("Ann Ross", "Tom Vane")),
        ("{who}—{text}\n", ("Senator ROSS", "Mr Vane")),
        ("{who}: {text}\n", ("LT", "ST")),
        ("{who} 0:00:0{n}\n{text}\n", ("SPEAKER 1", "SPEAKER 2")),
    ],
)
def test_names_that_end_or_are_set_off_in_unusual_ways(template, people):
    assert said(written(template, renamed(*people))) == renamed(*people)


def test_a_colleague_who_speaks_once_and_briefly_is_no_list_item():
    talk = [TALK[0], ("Tom Vane", "My colleague has that."), ("Wen Li", "It stays open."), *TALK[2:]]
    assert said(written("{who}: {text}\n", talk)) == talk


def test_words_that_are_read_out_under_a_name_stay_with_the_reader():
    read_out = 'He was asked, "Why?"\nSenator Cole: "I have no idea."'
    assert said(with_line(read_out))[1] == ("Tom Vane", " ".join([TALK[1][1], *read_out.split()]))
