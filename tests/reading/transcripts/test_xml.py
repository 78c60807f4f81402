"""Each parliament's XML."""

import pytest
from documents import TALK, read_speeches, said, written

from nonanswer.errors import NonanswerError

IDS = [(who.replace(" ", ""), text) for who, text in TALK]
TALKER = '<talker><name role="metadata">X, Y MP</name><name role="display">{who}</name><party/></talker>'
TEI = (
    '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>A corpus.</p>{}</teiHeader><text>{}</text></TEI>'
)
PEOPLE = "".join(
    f'<person xml:id="p{n}"><persName><surname>{last}</surname>'
    f"<forename>{first}</forename></persName></person>"
    for n, (first, last) in enumerate(who.split() for who, _ in TALK[:2])
)
NUMBERED = [(f"p{n % 2}", text) for n, (_, text) in enumerate(TALK)]


def tokens(text):
    words = (
        f'<w join="right">{w[:-1]}</w>\n<pc>{w[-1]}</pc>' if w[-1] in ".?" else f"<w>{w}</w>"
        for w in text.split()
    )
    return "\n".join(words)


RECORDS = {
    "Australia": "<hansard><debate><debateinfo><title>Depots</title><page.no>7</page.no></debateinfo>"
    + written(
        f"<question><talk.start>{TALKER}</talk.start><talk.text><body><p><span>"
        '<a type="MemberQuestion"><span>{who}</span></a> (<span>14:0{n}</span>): {text}</span></p>'
        '<p><span><span class="HPS-GeneralIInterjecting">Mr Cole interjecting</span>—</span></p>'
        "</body></talk.text></question>"
    )
    + "</debate></hansard>",
    "Australia, before 2011": "<hansard>"
    + written(f"<answer><talk.start>{TALKER}<para>—{{text}}</para></talk.start></answer>")
    + "</hansard>",
    "Australia, a committee": "<committee><body>"
    + written('<p><span><span class="HPS-WitnessName">{who}</span>: {text} (Time expired)</span></p>')
    + "</body></committee>",
    "South Australia": "<hansard><name>House of Assembly</name>"
    + written(
        "<talker><name>{who}</name><house>Assembly</house>"
        "<text><timeStamp/><by>{who} (14:0{n}):</by> {text}</text></talker>"
    )
    + "</hansard>",
    "ParlaMint, with codes for ids": TEI.format(
        "",
        written('<note type="speaker">{who}:</note><u who="#m{n}">{text}</u>').replace(
            "No. ", "No.<kinesic/>"
        ),
    ),
    "Canada": '<?xml version="1.0"?><Hansard><SubjectOfBusinessTitle>Depots</SubjectOfBusinessTitle>'
    + written(
        "<Intervention><PersonSpeaking><Affiliation>{who}</Affiliation>: </PersonSpeaking><Content>"
        "<FloorLanguage>[English]</FloorLanguage><Timestamp>(142{n})</Timestamp><ParaText>{text}</ParaText>"
        "<ProceduralText>(Motion agreed to)</ProceduralText></Content></Intervention>"
    )
    + "</Hansard>",
    "ParlaMint": TEI.format(
        "",
        written(
            '<note type="speaker">Member:</note><u who="#{who}"><seg>{text} '
            "<vocal><desc>Laughter</desc></vocal></seg></u>",
            IDS,
        ),
    ),
    "ParlaMint, with its people": TEI.format(PEOPLE, written('<u who="#{who}">{text}</u>', NUMBERED)),
    "ParlaMint, annotated": TEI.format(
        "", written('<u who="#{who}"><seg><s>{text}</s></seg></u>', [(w, tokens(t)) for w, t in IDS])
    ),
    "Akoma Ntoso": '<an:akomaNtoso xmlns:an="urn:akn"><an:meta><an:TLCPerson eId="p0" showAs="Ann Ross"/>'
    '<an:TLCPerson eId="p1" showAs="Tom Vane"/></an:meta><an:heading>Depots</an:heading>'
    + written(
        '<an:speech by="#{who}"><an:from>The Member</an:from><an:p>{text}</an:p></an:speech>'
        "<an:summary>Question put.</an:summary>",
        NUMBERED,
    )
    + "</an:akomaNtoso>",
    "Akoma Ntoso, with printed names": "<akomaNtoso>"
    + written('<question by="#x{n}"><from>{who}:<recordedTime/></from><p>{text}</p></question>')
    + "</akomaNtoso>",
}


@pytest.mark.parametrize("record", RECORDS)
def test_each_member_gets_their_words_and_no_metadata(record):
    assert said(RECORDS[record]) == TALK


INTERRUPTED = [("Mr VANE", "It stays open."), ("The SPEAKER", "Order!"), ("Mr VANE", "That is all.")]


@pytest.mark.parametrize(
    "record",
    [
        "<hansard><answer><talk.text>"
        + written('<p><span><a type="MemberInterjecting">{who}:</a> {text}</span></p>', INTERRUPTED)
        + "</talk.text></answer></hansard>",
        f"<hansard><answer><talk.start>{TALKER.format(who='Mr VANE')}<para>It stays open.</para></talk.start>"
        f"<interjection><talk.start>{TALKER.format(who='The SPEAKER')}<para>Order!</para></talk.start>"
        "</interjection><para>That is all.</para></answer></hansard>",
        "<Hansard><Intervention><PersonSpeaking>Mr VANE</PersonSpeaking><ParaText>It stays open.</ParaText>"
        + written("<ParaText><B>{who}:</B> {text}</ParaText>", INTERRUPTED[1:])
        + "</Intervention></Hansard>",
    ],
)
def test_an_interjection_inside_a_speech_is_not_the_members(record):
    assert said(record) == INTERRUPTED


def test_a_member_goes_on_after_a_shout_from_the_benches():
    paragraphs = (
        "<ParaText>No.</ParaText><ParaText>Some hon. members: Oh!</ParaText><ParaText>Never.</ParaText>"
    )
    record = f"<Hansard><Intervention><PersonSpeaking>Tom Vane</PersonSpeaking>{paragraphs}</Intervention>"
    record += "</Hansard>"
    assert said(record) == [("Tom Vane", "No."), ("Some hon. members", "Oh!"), ("Tom Vane", "Never.")]


def test_a_heading_starts_a_new_topic_and_each_paragraph_has_its_line():
    speech = '<speech speakername="Tom Vane">\n<p>No.</p>\n<p>Never.</p></speech>'
    (first, second), _ = read_speeches(
        f"<publicwhip>{speech}<minor-heading>Why?</minor-heading>{speech}</publicwhip>"
    )
    assert (first.text, first.locate(4), second.new_topic) == ("No. Never.", "line 3", True)


@pytest.mark.parametrize("start", ['<?xml version="1.0"?>', ""])
def test_other_xml_is_refused_with_the_kinds_that_are_read(start):
    with pytest.raises(NonanswerError, match=r"no speeches .* Akoma Ntoso"):
        read_speeches(
            f"{start}<feed><entry><name>Ann Ross</name><body>Q: Why? A: Cost.</body></entry></feed>"
        )


def test_a_reply_that_was_not_heard_is_kept_as_such_and_a_question_under_no_name_is_reported():
    turns = '<u who="#AnnRoss.1970">Why?</u><u who="#TomVane"><gap reason="inaudible"/></u><p>Who pays?</p>'
    speeches, notes = read_speeches(TEI.format("", turns))
    assert [(s.speaker, s.text) for s in speeches] == [("Ann Ross", "Why?"), ("Tom Vane", "[inaudible]")]
    assert [part.text for part in notes.unread] == ["Who pays?"]
