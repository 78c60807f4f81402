"""Parliaments' XML: TheyWorkForYou, Australian and Canadian Hansard, ParlaMint (TEI) and Akoma Ntoso.

Their tag names do not clash, so one walk reads them all.
"""

import re
from itertools import takewhile
from typing import Any

from nonanswer._util.text import squeeze, word_set
from nonanswer.reading.transcripts.records import CLOCK, UNKNOWN, Line, Notes

_TURNS = word_set("speech ques reply question answer interjection continue Intervention u sp")
_NAMES = word_set("PersonSpeaking from speaker talker Questioner Responder")
_METADATA = _NAMES | word_set("""
    teiHeader meta session.header ExtractedInformation StartPageNumber Timestamp FloorLanguage page.no
    time.stamp id.no recordedTime linkGrp measure QuestionID num col""")
_HEADINGS = word_set("""
    major-heading minor-heading oral-heading debateinfo subdebateinfo OrderOfBusinessTitle head heading
    SubjectOfBusinessTitle SubjectOfBusinessQualifier subheading""")
_NOTES = word_set("""
    ProceduralText note incident kinesic vocal gap del narrative summary scene remark authorialNote division
    Division""")
_PARAGRAPHS = word_set("p para ParaText seg li item tr row text")
_BREAKS = word_set("br lb eol td cell entry Quote QuotePara Line Verse")
_LABEL = re.compile(r"((?:[^:()]|\((?:[^()]|\([^()]*\))*\)){1,200}):\s*")
_CHORUS = re.compile(
    r"(?i)(?:an?|some|several|government|opposition|honourable) [\w. ]{0,20}(?:member|senator)s?|voices?"
)
_INTERJECTING = re.compile(r"[^.?!]{0,4}\.?[^.?!]{1,60} interjecting ?[—–-]")
_TIME_EXPIRED = re.compile(r" ?\(Time expired\.?\)\.?$")


def read_xml(text: str, notes: Notes) -> list[Line]:
    from lxml import etree

    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.lstrip().encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise notes.refusal(f"this XML cannot be read ({error.msg}). Download it again.") from None
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    for speech in root.iter("speech"):
        # TheyWorkForYou sets the record's own notes, such as "Question put", in italics after a speech.
        for note in takewhile(lambda paragraph: paragraph.get("class") == "italic", speech[:0:-1]):
            note.tag = "note"
    for talker in root.xpath("//talker[text]"):  # South Australia puts the words beside the member's details.
        talker.tag, talker[:] = "speech", talker.findall("text")
    record = _Record(_list_people(root), notes)
    record.walk(root)
    record.end_paragraph()
    if not any(line.speaker for line in record.lines):
        raise notes.refusal(
            "this XML has no speeches in a form that is read: TheyWorkForYou, Australian or Canadian "
            "Hansard, ParlaMint or Akoma Ntoso. Save it as text."
        )
    return record.lines


def _words(element: Any) -> str:
    return "" if element is None else squeeze("".join(element.itertext()))


def _list_people(root: Any) -> dict[str, str]:
    """The name of each person whom the file declares, by their id."""
    people = {
        person.get("eId") or person.get("id"): person.get("showAs", "") for person in root.iter("TLCPerson")
    }
    for person in root.iter("person"):
        if (name := person.find("persName")) is not None:
            parts = [*name.findall("forename"), *name.findall("surname")]
            key = person.get("{http://www.w3.org/XML/1998/namespace}id")
            people[key] = " ".join(map(_words, parts)) or _words(name)
    for note in root.xpath("//note[@type='speaker']"):
        # ParlaMint declares its people in another file. The printed name is better than an id that is a code.
        key = "" if note.getnext() is None else note.getnext().get("who", "").lstrip("#")
        if key and not re.search("[a-z][A-Z]", key):
            people.setdefault(key, _bare_name(_words(note)))
    return people


def _bare_name(label: str) -> str:
    return squeeze(re.sub(rf"\(\s*{CLOCK}\s*\)", "", label)).strip(" :—")


class _Record:
    """Gathers the paragraphs of a sitting, each under the speaker of the element around it."""

    def __init__(self, people: dict[str, str], notes: Notes) -> None:
        self.people, self.notes = people, notes
        self.lines: list[Line] = []
        self.pieces: list[str] = []
        self.location = ""
        self.speaker = ""
        self.shown = ""
        """The speaker of the last line, or nobody at the start of a turn."""
        self.glued = False
        """In a file that has an element for each word, the next one follows without a space."""
        self.labelled = False

    def walk(self, element: Any) -> None:
        tag = element.tag
        if tag in _HEADINGS:
            self.end_paragraph()
            if title := _words(element.find("title") if tag.endswith("info") else element):
                self.lines.append(Line(title, f"line {element.sourceline}", style="heading"))
        elif tag in _NOTES:
            if words := _words(element):
                self.notes.skip(f"line {element.sourceline}", words, "not speech")
            unheard = tag == "gap" and element.get("reason") == "inaudible"
            apart = tag != "del" and (element.tail or "")[:1].isalnum()
            self.add(" [inaudible] " if unheard else " " * apart, element)
        elif tag in _TURNS or (tag.endswith("Content") and tag != "Content") or "speaker" in element.attrib:
            self.end_paragraph()
            outer, self.speaker, self.shown = self.speaker, self.name_speaker(element), ""
            self.read_children(element)
            self.end_paragraph()
            self.speaker = outer
        elif tag in _PARAGRAPHS:
            self.end_paragraph()
            self.labelled = _starts_with_name(element)
            self.read_children(element)
            self.end_paragraph()
        elif tag not in _METADATA:
            self.pieces += [" "] if tag in _BREAKS else []
            self.read_children(element)
            self.glued = self.glued or element.get("join") == "right"

    def read_children(self, element: Any) -> None:
        self.add(element.text, element)
        for child in element:
            if isinstance(child.tag, str):
                self.walk(child)
            self.add(child.tail, child)

    def add(self, text: str | None, element: Any) -> None:
        if text and text.strip():
            self.location, self.glued = self.location or f"line {element.sourceline}", False
        if text and not self.glued:
            self.pieces.append(text)

    def name_speaker(self, turn: Any) -> str:
        key = (turn.get("who") or turn.get("by") or "").lstrip("#")
        names = turn.findall("talk.start/talker/name")
        shown = [name for name in names if name.get("role") == "display"] or names
        printed = [child for child in turn if child.tag in _NAMES] or shown
        # In Canada's written questions, the name stands before the element.
        before = turn.getprevious()
        printed += [before] if before is not None and before.tag in ("Questioner", "Responder") else []
        return (
            squeeze(turn.get("speakername") or turn.get("speaker") or self.people.get(key, ""))
            or _bare_name("".join(map(_words, printed[:1])))
            # ParlaMint's ids are like "AnnRoss" or "AnnRoss.1970".
            or re.sub(r"(?<=[a-z])(?<!Mc)(?<!Mac)(?=[A-Z])", " ", re.sub(r"(?<=[a-z])\.\d{4}$", "", key))
            or ("" if turn.get("nospeaker") else UNKNOWN)
        )

    def end_paragraph(self) -> None:
        text, location, speaker = (
            _TIME_EXPIRED.sub("", squeeze("".join(self.pieces))),
            self.location,
            self.speaker,
        )
        labelled, self.pieces, self.location, self.labelled = self.labelled, [], "", False
        label = _LABEL.match(text[:300])
        if label and (labelled or _CHORUS.fullmatch(label[1])):
            speaker, text = _bare_name(label[1]), text[label.end() :]
            # After a shout from the benches, whoever had the floor goes on.
            self.speaker = self.speaker if _CHORUS.fullmatch(speaker) else speaker
        if "?" in text and not speaker:
            self.notes.miss(location, text, "no speaker is given")
        elif text and (not speaker or _INTERJECTING.match(text)):
            self.notes.skip(location, text, "not speech")
        elif text:
            new = speaker != self.shown
            # Australia's older records join the first words to the name with a dash.
            text = text.removeprefix("—").strip() if not self.shown else text
            self.lines.append(Line(text, location, opens=new, speaker=speaker if new else ""))
            self.shown = speaker


def _starts_with_name(paragraph: Any) -> bool:
    """Australia marks a speaker's name inside the paragraph, and Canada sets one in bold."""
    element = paragraph
    while len(element) and not (element.text or "").strip():
        element = next((child for child in element if child.tag != "timeStamp"), element[0])
        kind = element.get("type") or element.get("class", "").removeprefix("HPS-")
        if kind.startswith(("Member", "Office", "General", "Witness")) or element.tag in ("by", "member"):
            return True
        if element.tag == "Affiliation":
            return (element.tail or "").lstrip().startswith(":") or _words(element).endswith(":")
        if element.tag == "B":
            return re.match(r"(?:Mr|Ms|Mrs|Miss|Hon|Right|The)\b", _words(element)) is not None
    return False
