"""What stands among the speech without being any: notes, credits and oaths."""

import re
from collections.abc import Sequence
from itertools import pairwise

from nonanswer._util.names import name_words, names_nobody
from nonanswer.reading.transcripts.records import SENTENCE_END, Line
from nonanswer.reading.transcripts.turns.labels import PERSONAL, Labels

# What follows one of these is not speech, until the next speaker label.
CLOSING = re.compile(
    r"(?:END )?\d{1,2}:\d\d ?[AaPp]\.?[Mm]\.?(?: \(?\w{2,5}\)?)?$|ENDS?\.?(?: OF .{1,30})?$|(?:# ?){3}$"
    r"|(?i:(?:(?:conference )?call|company|corporate) participants:?$|duration: \d|disclaimer(?::|$))"
    r"|A ?P ?P ?E ?N ?D ?I ?X$|C E R T I F|(?:REPORTER'?S?'? )?CERTIFICATE(?: OF .{1,30})?$|Citation: "
    r"|(?i:[\[(].{0,80}(?:follows?:|\b(?:adjourned|concluded)\b)|(?:copyright )?©|copyright \d)|NOTE: "
    r"|(?i:[\[(][wt]hereupon.*(?::|\b(?:adjourn|conclu|recess|excused|ended|closed|suspended)))|Note: The "
    r"|[\[(]?(?:Transcri\w+|Reporting|Edit\w+) (?:\w+ )?by [A-Zh]|(?:\w+ ){1,5}Copyright \d{4}\b"
    r"|(?i:\W?end of transcript)|[\[(]?(?:This|The) (?:\w+ )?(?:transcript|interview|conversation|Q&A)"
    r" (?:\w+ ){1,4}(?:edited|condensed|shortened|generated|transcribed)\b|(?i:this is a rush transcript)"
    r"|Question (?:put|agreed)\b|(?:(?:[A-Z][\w.'’-]*|hon\.|\([^()]{1,60}\)) ){2,7}rose ?[—–-]+$"
)
EDITOR = r"(?i:(?:editor|transcriber|translator|editorial|ed\.?)(?:['’]?s['’]?)? note|correction(?=:(?! I ))"
EDITOR += r"|(?:read more|related|see also)(?=:)|advertisement$|ed(?:itor)?(?=: (?-i:[a-z])))"
_REPORTED = re.compile(r"((?:[A-Z]\S* ){0,2}[A-Z][\w-]+)(?:['’]s|, who|, \d+,| (?:later|is|.as|\w+[aei]d)) ")
_EDITORIAL = re.compile(
    r"^(?:(?:Interview|Photo\w*) by [A-Z]|(?:Note|Update|TODO|Part(?! of))\b[^:.]{0,20}: |Subscribe)"
    r"|^(?:[A-Z]\S+ ){2,3}is (?:an?|the|our) .{0,30}\b(?:writer|reporter|editor|correspondent|journalist)\b"
    r"|\b(?:asked|contacted) .* for comment|\blater (?:said|confirmed|clarified)|\bsaid afterwards|^See also "
    r"|^S?[Hh]e (?:pauses|laughs|sighs|smiles|declined to say)|\binterview (?:continued|resumed)|^Follow us"
    r"|(?i:\b(?:edited|condensed|trimmed|abridged)\b[^.?]{0,40} for (?:length|clarity|brevity|space)|^Sign up"
    r"|\b(?:the full interview|version of this (?:article|story)|our (?:\w+ )?newsletter|continues below))"
)
_PUBLISHING = r"(?i)\b(?:interview (?:was|has)|this article|transcri[bp]|subscribe\b|edited|http)|\w@\w"
_PUBLISHING += r"|(?:^|press |media )(?:contact|[ei]nquir)|^(?:notes? to editors|for (?:more|further) info)"
"""After the last turn, these words are enough to show an editor's paragraph."""
_SELF = re.compile(r"\b(?:I|[Ww]e|[Mm]y|me)\b|^[“\"]")
SPOKEN = r"(?:And|But|So|It|That|This|They|Yes|No)\b|[^()]{0,600}\b(?i:I|we|you|me|my|our|your)\b"
"""A sentence that goes on from the last, or that is personal."""
DIRECTION = re.compile(r"\[[^\[\]]*\]\.?|\([^()]*\)\.?")
CLIP = re.compile(
    r"(?i)[(\[](?:(?:begin|start|(?P<end>end)) (?:of )?(?:(?:video|audio) ?(?:clips?|tape)?|clip|tape|vt)"
    r"|videotape)(?:,[^()\[\]]{1,60})?[)\]]"
)
RULE = re.compile(r"(?:[-=_*.~─—] ?){5,}|-{3}|\*{3}|\* \* \*")
EXAMINER = re.compile(
    r"(?:\w+[ -]){0,2}EXAMINATION(?: \(.{1,12}\))?:?|(?:.{0,20}EXAMINATION |(?i:(?:further )?questions ))?"
    r"(?i:by|from) (?P<name>(?:M[RSrs]|D[Rr])[\w .'’-]{1,40}?)(?: \(.{1,12}\))?(?::|(?<=[A-Z]{2}))"
)
_WITNESS = re.compile(r"[A-Z][\w'’.-]*(?: [A-Z][\w'’.-]*){1,4}(?=,|$| \(| was | having )")
_OATH = re.compile(
    r"(?!.*(?:\?|\bI\b|\b[Yy]ou\b|[A-Z]: ))(?i:.{0,120}(?:\b(?:duly|first|was) |[(,] ?|^)"
    r"(?:sworn|affirmed)\b(?:\W*$|\W+(?:and|was|by|to|testif)))"
)


def is_note(text: str) -> bool:
    """Not so one word before a sentence. Even `Correction:` is a speaker, if it recurs like the others."""
    noted = any(re.match(each, text) for each in (CLOSING, EDITOR, _OATH)) or EXAMINER.fullmatch(text)
    return bool(noted) and not re.match(r"\w+: [A-Z].*(?:[.?!]|\b(?:I|[Ww]e|you) )", text)


def is_aside(line: Line, speaker: str, style: str) -> bool:
    """Whether a paragraph seems an editor's: a credit, about the speaker, or not in the turn's `style`."""
    subject, name = _REPORTED.match(line.text), name_words(re.split(r" [-–|(]|,", speaker)[0])[-1:]
    about = subject is not None and name_words(subject[1])[-1:] == name and not names_nobody(speaker)
    credit = _EDITORIAL.search(line.text[:300]) and not re.search(r"\bI\b", line.text)
    restyled = line.style == "italic" or (line.style in ("bold", "aside") and not _SELF.search(line.text))
    return bool(credit or (restyled and line.style != style) or (about and not PERSONAL.search(line.text)))


def find_lone_paragraphs(lines: Sequence[Line], labels: Labels) -> set[int]:
    """Where a turn is one paragraph, an impersonal second one may be a subheading or an editor's."""
    firsts = {i + (not label.rest) for i, label in labels.items()} | labels.keys()
    later = {i for i in range(min(labels, default=0), len(lines)) if lines[i].opens} - firsts
    short = {i for i in later if i + 1 in labels and re.fullmatch(r"(?:\S+ ){1,11}\S*[\w?]", lines[i].text)}
    rare = later if len(later) == 1 and len(labels) >= 10 else short
    suspects = rare if len(later - short) * 5 <= len(labels) else set()
    return {i for i in suspects if not re.match(rf"[(\[]|{SPOKEN}", lines[i].text)}


def find_ending(lines: Sequence[Line], labels: Labels) -> int:
    """Return the first line that is set apart after the last turn, or that speaks of publishing it."""
    last = max(labels, default=len(lines))
    last += last not in labels or not labels[last].rest
    close_set = len(labels) > 2 and not any(line.spaced for line in lines[min(labels) + 1 : last + 1])
    for i, (above, line) in enumerate(pairwise(lines[last:]), last + 1):
        apart = (close_set and line.spaced) or line.style not in ("", lines[last].style)
        credit = re.search(_PUBLISHING, line.text) and not _SELF.search(line.text)
        at_rest = line.opens and SENTENCE_END.search(above.text)
        if (RULE.fullmatch(above.text) and i - 1 > last) or (at_rest and (apart or credit)):
            return i
    return len(lines)


def find_oaths(lines: Sequence[Line], labels: Labels) -> dict[int, str]:
    """Return the witness of each `Ann Ross, having been duly sworn`, by the line on which it starts."""
    witnesses: dict[int, str] = {}
    for i in (i for i, line in enumerate(lines) if i not in labels and _OATH.match(line.text)):
        above = [j for j in range(i, max(i - 4, -1), -1) if labels.keys().isdisjoint(range(j, i))]
        names = ((j, match[0]) for j in above if (match := _WITNESS.match(lines[j].text)))
        unnamed = [(i, f"witness {len(witnesses) + 1}")] if "witness" in lines[i].text.lower() else []
        witnesses.update([*names, *unnamed][:1])
    titles = enumerate(re.match(r"(?:TESTIMONY|DEPOSITION|EVIDENCE) OF ([^,a-z]+\w)", x.text) for x in lines)
    return witnesses or {i: match[1] for i, match in titles if match and {i + 1, i + 2} & labels.keys()}


def tell_apart(labels: Labels, letter: str, people: dict[int, str]) -> Labels:
    """Where several `people` take over `Q` or `A` in turn, each gets a label of their own: `A (ANN ROSS)`."""
    named, current = dict(labels), letter
    for i in sorted(labels | people):
        if i in people:
            current = f"{letter} ({people[i]})"
        elif labels[i].name.upper() in (letter, "THE WITNESS" * (letter == "A")):
            named[i] = labels[i]._replace(name=current)
    return named if len({named[i].name for i in labels if labels[i].name == letter}) > 1 else labels
