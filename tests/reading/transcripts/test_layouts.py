"""One short conversation in many layouts, then what is particular to each kind of event."""

import pytest
from transcript_files import pairs, read, roles, turns, word

SAID = [
    "Will you close the library?",
    "No. It stays open until the review is done.",
    "When does the review end?",
    "I can't say that today.",
]
# A template for one turn, the asker's label and the answerer's.
LAYOUTS = {
    "plain": ("{who}: {text}\n", "Q", "A"),
    "plain with full stops": ("{who}. {text}\n", "Q", "A"),
    "numbered": ("{who}{n}: {text}\n\n", "Q", "A"),
    "spelt out": ("{who}: {text}\n\n", "Question", "Answer"),
    "first names": ("{who}: {text}\n", "Ines", "Wren"),
    "lower case": ("{who}: {text}\n", "interviewer", "guest"),
    "research interview": ("{who}: {text}\n", "Interviewer", "Participant"),
    "coloured": ("\x1b[1m{who}\x1b[0m: {text}\n", "OKAFOR", "LINDQVIST"),
    "no space": ("{who}:{text}\n", "OKAFOR", "LINDQVIST"),
    "label on its own line": ("{who}:\n{text}\n\n", "Ines Okafor", "Wren Lindqvist"),
    "television": ("{who}, NETWORK NEWS: {text}\n\n", "INES OKAFOR", "WREN LINDQVIST"),
    "one line": ("{who}: {text} ", "OKAFOR", "LINDQVIST"),
    "one line with tags": ("<NAME>{who}</NAME>. {text} ", "INES OKAFOR", "CHAIR LINDQVIST"),
    "one line with full stops": ("{who}. {text} ", "INES OKAFOR", "CHAIR LINDQVIST"),
    "hearing": ("    {who}. {text}\n", "Senator Okafor", "Ms. Lindqvist"),
    "rev": ("{who}: (0{n}:20)\n{text}\n\n", "Ines Okafor", "Wren Lindqvist"),
    "rev, newer": ("{who} (0{n}:20):\n{text}\n\n", "Ines Okafor", "Speaker 2"),
    "otter": ("{who}  {n}:03  \n{text}\n\n", "Ines Okafor", "Speaker 2"),
    "otter, unnamed": ("{who}  {n}:03  \n{text}\n\n", "Unknown Speaker", "Wren Lindqvist"),
    "time first": ("[00:0{n}:10] {who}: {text}\n", "SPEAKER_00", "SPEAKER_01"),
    "time span": ("[00:0{n}.000 --> 00:0{n}.900] [{who}]: {text}\n", "SPEAKER_00", "SPEAKER_01"),
    "seconds": ("[{n}.50s - {n}.90s] {who}: {text}\n", "SPEAKER_00", "SPEAKER_01"),
    "brackets": ("[{who}] {text}\n", "SPEAKER_00", "SPEAKER_01"),
    "dictation": ("00:0{n}:10 {who}\n{text}\n", "Speaker 1", "Speaker 2"),
    "zoom captions": ("[{who}] 10:0{n}:15\n{text}\n\n", "Ines Okafor", "Wren Lindqvist"),
    "teams, older": ("0:0:{n}.0 --> 0:0:{n}.90\n{who}\n{text}\n", "Okafor, Ines", "Lindqvist, Wren"),
    "time under the name": ("{who}\n00:0{n}\n{text}\n\n", "Ines Okafor", "Wren Lindqvist"),
    "name alone": ("{who}\n\n{text}\n\n", "Ines Okafor", "Wren Lindqvist"),
    "name and job": ("{who} -- Acme Corp. -- Director\n\n{text}\n\n", "Ines Okafor", "Wren Lindqvist"),
    "job under the name": ("{who}\nDirector, Acme Corp.\n{text}\n", "Ines Okafor", "Wren Lindqvist"),
    "between rules": (
        "--------\n{who},  Acme Inc. - Director   [{n}]\n--------\n{text}\n",
        "Al Oka",
        "Bo Lin",
    ),
    "markdown": ("**{who}:** {text}\n\n", "Ines Okafor", "Wren Lindqvist"),
    "markdown, colon outside": ("- **{who}**: {text}\n", "Ines", "Wren"),
    "markdown headings": ("### {who}\n\n{text}\n\n", "Ines Okafor", "Wren Lindqvist"),
    "web page": ("<p><b>{who}:</b> {text}</p>", "OKAFOR", "LINDQVIST"),
    "web page table": ("<table><tr><td>{who}</td><td>{text}</td></tr></table>", "Ines", "Wren"),
    "accents": ("{who}: {text}\n", "Éamon Ó Súilleabháin", "Zoë van der Berg"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_exchanges(layout):
    template, *people = LAYOUTS[layout]
    text = "".join(template.format(who=people[n % 2], n=n + 1, text=said) for n, said in enumerate(SAID))
    transcript = read(text.encode())
    assert turns(transcript) == list(zip(people * 2, SAID, strict=True))
    assert pairs(transcript) == [(SAID[0], people[1], SAID[1]), (SAID[2], people[1], SAID[3])]


def test_titles_asides_and_seats_belong_to_the_label():
    transcript = read("Mr. D'ARCY. Did you sign?\nMs. McNEIL (reading). No.\nMiss DE LA CRUZ of Texas. Why?")
    assert turns(transcript) == [
        ("Mr. D'ARCY", "Did you sign?"),
        ("Ms. McNEIL", "No."),
        ("Miss DE LA CRUZ of Texas", "Why?"),
    ]


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_colon_in_speech_makes_no_speaker(gap):
    assert turns(read(f"LEE: It is 4:57 now.{gap}OK: next item.")) == [
        ("LEE", "It is 4:57 now. OK: next item.")
    ]


def test_a_header_of_fields_is_not_speech():
    transcript = read("""
        Title: The library
        Interviewer: Ines Okafor
        Date: 3 May

        Okafor: Will you close it?
        Lindqvist: No, and here is my list.
        Budget: it is balanced.
        Okafor: Is that final?
        Lindqvist: Yes
    """)
    assert [speaker for speaker, _ in turns(transcript)] == ["Okafor", "Lindqvist"] * 2


def test_a_briefing():
    transcript = read("""
        1:02 P.M. EST

        MR. VANE:  Good afternoon.  I have nothing at the top, so I will hand it to the Secretary.

        SECRETARY ADEYEMI:  Thank you.  The bridge will reopen, and we are glad of it.

        Q\u00a0\u00a0 Thanks.  When will the bridge
        reopen?

        SECRETARY ADEYEMI:  In June.

        A Senate vote comes first.

        MR. VANE:  Go ahead, Pat.

        Q    I wonder whether the President has seen the report.

        MR. VANE:  He has not.

        Q    Thank you.

        END    1:30 P.M. EST
    """)
    assert pairs(transcript) == [
        ("When will the bridge reopen?", "SECRETARY ADEYEMI", "In June. A Senate vote comes first."),
        ("I wonder whether the President has seen the report.", "MR. VANE", "He has not."),
    ]
    assert transcript.turns[-1].text == "Thank you."


def test_a_presidency_project_page():
    transcript = read("""
        <html><body><nav>Home: Documents</nav><div class="doc">
        <p><i>The President.</i> Good morning. I will take questions.</p>
        <p><i>Farm Bill/Trade</i></p>
        <p><i>Q.</i> Mr. President, will you veto it?</p>
        <p><i>The President.</i> I have not read it.</p>
        <p><i>Q.</i> And Prime Minister, do you trust him?</p>
        <p><i>Prime Minister Holt.</i> I do. [<i>Laughter</i>]</p>
        </div><div>Filed under: Trade. Search the archive.</div></body></html>
    """)
    assert pairs(transcript) == [
        ("Mr. President, will you veto it?", "The President", "I have not read it."),
        ("And Prime Minister, do you trust him?", "Prime Minister Holt", "I do. [Laughter]"),
    ]
    assert transcript.turns[0].text == "Good morning. I will take questions."
    assert ("Farm Bill/Trade", "heading") in [entry[1:] for entry in transcript.skipped]


def test_a_senate_hearing():
    transcript = read("""
                       OPENING STATEMENT OF CHAIRMAN TOM BRAY

            Chairman Bray. The Committee will come to order. I thank
        our witnesses for coming.

                    STATEMENT OF WREN LINDQVIST, DIRECTOR,
                         OFFICE OF RAIL SAFETY

            Ms. Lindqvist. Thank you. The track was inspected twice, as
        my written statement says.
            [The prepared statement of Ms. Lindqvist follows:]
                 Prepared Statement of Wren Lindqvist
            Why does track fail? It fails from neglect.
            Chairman Bray. Senator Okafor.
            Senator Okafor. Thank you,
        Mr. Chairman. Ms. Lindqvist, did your office ever warn the co-
        owners of the line?
            Ms. Lindqvist. We wrote to them and to
        Mr. Dunne. They did not----
            Senator Okafor. Right.
            Ms. Lindqvist [continuing]. Reply to us.
            Mr. Chairman, I can supply the letter.
            Senator Okafor. Mr. Dunne, did you get it?
            Mr. Dunne. I do not recall.
            Chairman Bray. We are adjourned.
            [Whereupon, at 11:40 a.m., the hearing was adjourned.]

              RESPONSES TO WRITTEN QUESTIONS OF SENATOR OKAFOR

            Question. How many inspectors are there?
            Answer. Twelve.
    """)
    assert roles(transcript) == {
        "Chairman Bray": "other",
        "Ms. Lindqvist": "answerer",
        "Senator Okafor": "asker",
        "Mr. Dunne": "answerer",
    }
    assert pairs(transcript) == [
        (
            "Ms. Lindqvist, did your office ever warn the co-owners of the line?",
            "Ms. Lindqvist",
            "We wrote to them and to Mr. Dunne. They did not----\n\n"
            "Reply to us. Mr. Chairman, I can supply the letter.",
        ),
        ("Mr. Dunne, did you get it?", "Mr. Dunne", "I do not recall."),
    ]
    assert transcript.turns[0].text.endswith("for coming.")
    assert transcript.turns[1].text.endswith("statement says.")


DEPOSITION = """EXAMINATION
BY MR. VANE:
Q.   State your name for the record.
A.   Wren Lindqvist.
Q.   Did you sign the lease on
12 March?
MS. BRAY:  Objection to form.  You can answer.
THE WITNESS:  I signed a
draft of it.
BY MR. VANE:
Q.   You read it first.
A.   Yes.
Q.   Who else signed?
A.   John
A. Dunne did.
(Whereupon, a recess was taken.)"""


@pytest.mark.parametrize(
    "template", ["{n:>2}   {row}\n\n", "{n} {row}\n", "·{n}· · ·{row}\n", "{n:>2}  {row}   10:02:{n:02}\n"]
)
def test_a_deposition_with_numbered_lines(template):
    rows = DEPOSITION.split("\n")
    pages = [rows[:8], rows[8:]]
    text = "".join(
        f"{'':50}{page}\n"
        + "".join(template.format(n=n, row=row) for n, row in enumerate(rows, 1))
        + "      Acme Reporting (555) 010-0000\n"
        for page, rows in enumerate(pages, 7)
    )
    transcript = read(text.encode())
    assert [(question, answer) for question, _, answer in pairs(transcript)] == [
        ("State your name for the record.", "Wren Lindqvist."),
        ("Did you sign the lease on 12 March?", "I signed a draft of it."),
        ("You read it first.", "Yes."),
        ("Who else signed?", "John A. Dunne did."),
    ]
    assert roles(transcript)["MS. BRAY"] == "other"


def test_a_deposition_without_full_stops_after_its_labels():
    transcript = read("1   Q   Who owns it?\n2   A   A cousin does.\n3   Q   Since when?\n4   A   2019.\n")
    assert [answer for *_, answer in pairs(transcript)] == ["A cousin does.", "2019."]


def test_commons_hansard_as_text():
    transcript = read("""
        Oral Answers to Questions
        Rural Buses
        Ines Okafor (Harbury East) (Lab)
        1. What steps he is taking to restore rural bus routes. (900123)
        Tom Bray (Selwick) (Con)
        7. What recent assessment he has made of bus fares. (900131)
        The Secretary of State for Transport (Mr Owen Vane)
        We have set aside £40 million for routes and fares.
        Ines Okafor
        My constituents have no bus at all. Will he meet them?
        Mr Vane
        I would be glad to.
        Mr Speaker
        I call the shadow Minister.
        Wren Lindqvist
        (Northfold) (LD)
        Why was the fare cap dropped?
        Mr Vane
        The hon. Lady knows that it was always temporary.
    """)
    assert [(e.asker, e.answer[:7]) for e in transcript.exchanges] == [
        ("Ines Okafor", "We have"),
        ("Tom Bray", "We have"),
        ("Ines Okafor", "I would"),
        ("Wren Lindqvist", "The hon"),
    ]
    assert {exchange.speaker for exchange in transcript.exchanges} == {"Mr Vane"}
    assert roles(transcript)["Mr Speaker"] == "other"


def test_an_earnings_call():
    transcript = read("""
        Acme Corp (ACME) Q2 Earnings Call

        Company Participants

        Wren Lindqvist - Chief Executive Officer
        Owen Vane - Chief Financial Officer

        Conference Call Participants

        Ines Okafor - Harbury Securities

        Operator

        Good day. I now hand over to Wren Lindqvist.

        Wren Lindqvist

        Thank you. It was a good quarter. Why? Because we shipped on time.

        Question-and-Answer Session

        Operator

        Our first question comes from Ines Okafor. Your line is open.

        Ines Okafor

        Hi, can you hear me? Wren, is demand holding up? And Owen, any color on margins would be great.

        Wren Lindqvist

        It is, in every region.

        Owen J. Vane

        We do not guide on margins.

        Operator

        The next question comes from Tom Bray.

        Tom Bray

        Help us understand the buyback.

        Owen Vane

        It is paused.
    """)
    assert [(question, answer) for question, _, answer in pairs(transcript)] == [
        ("Wren, is demand holding up?", "It is, in every region."),
        ("And Owen, any color on margins would be great.", "We do not guide on margins."),
        ("Help us understand the buyback.", "It is paused."),
    ]
    assert len(roles(transcript)) == 5
    assert roles(transcript)["Operator"] == "other"


def test_a_played_clip_is_not_part_of_the_interview():
    transcript = read("""
        INES OKAFOR, HOST: Senator, welcome. Listen to this.
        (BEGIN VIDEO CLIP)
        TOM BRAY (R), GOVERNOR: Where is the money? It never came.
        (END VIDEO CLIP)
        Is he right?
        SEN. WREN LINDQVIST (D-OH): He is not.
        OKAFOR: Will you run again?
        LINDQVIST: We will see.
        (COMMERCIAL BREAK)
    """)
    assert [(e.question, e.answer) for e in transcript.exchanges] == [
        ("Is he right?", "He is not."),
        ("Will you run again?", "We will see."),
    ]
    assert sorted(roles(transcript).values()) == ["answerer", "asker", "other"]


def test_an_otter_export_as_a_word_document():
    transcript = read(
        word(
            "Library interview",
            "Tue, 5/3 10:02AM • 12:45",
            "SUMMARY KEYWORDS",
            "library, review, close",
            "SPEAKERS",
            "Ines Okafor, Wren Lindqvist",
            "Ines Okafor  00:03",
            "so will you close the library",
            "Wren Lindqvist  00:09\nNo. It stays open.",
            "01:15",
            "That is settled.",
            "Transcribed by https://otter.ai",
        )
    )
    assert pairs(transcript) == [
        ("so will you close the library", "Wren Lindqvist", "No. It stays open. That is settled.")
    ]
    assert transcript.turns[0].location == "paragraph 7 (00:03)"


def test_a_select_committee_numbers_its_questions():
    transcript = read("""
        Q1 Chair: Welcome. Is the scheme on budget?
        Wren Lindqvist: It is not.
        Q2 Mr Bray: Who is to blame?
        Wren Lindqvist: I am.
        Mr Bray, let me be clear on this: I will put it right.
    """)
    assert [(e.asker, e.answer) for e in transcript.exchanges] == [
        ("Chair", "It is not."),
        ("Mr Bray", "I am. Mr Bray, let me be clear on this: I will put it right."),
    ]


def test_line_numbers_that_come_apart_from_their_text():
    numbers = "".join(f"{n}\n" for n in range(1, 26))
    transcript = read(f"{numbers}Q. Did you sign?\nA. I did\n\f{numbers}not sign.\n")
    assert pairs(transcript) == [("Did you sign?", "A", "I did not sign.")]


def test_lords_hansard_as_text():
    transcript = read("""
        Baroness Vane of Selwick
        (Lab)
        To ask His Majesty’s Government what the ferry costs.
        The Minister of State, Department for Transport
        (Lord Bray of Harbury) (Con)
        My Lords, it pays for itself.
        Baroness Vane of Selwick
        (Lab)
        Why have fares doubled?
        Noble Lords
        Hear, hear!
        Lord Bray of Harbury
        (Con)
        Fuel is dear.
    """)
    assert pairs(transcript) == [
        (
            "To ask His Majesty’s Government what the ferry costs.",
            "Lord Bray of Harbury",
            "My Lords, it pays for itself.",
        ),
        ("Why have fares doubled?", "Lord Bray of Harbury", "Fuel is dear."),
    ]
