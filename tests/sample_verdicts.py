"""Verdicts of every kind, about invented people, for tests of the page and the terminal."""

from nonanswer.records import Exchange, Measurement, Verdict
from nonanswer.taxonomy import CLARITY_OF

SOURCE = "/home/dana/secret project/harbour.txt"
MEASUREMENTS = [Measurement("a set of harbour hearings", 200, 0.7, 0.45)]

FILLER = "The harbour has served this town for two centuries, and I mean to keep it so. " * 3
LONG_REPLY = f"{FILLER}The dredging starts in May. {FILLER}I can’t discuss the price. {FILLER}".strip()


def verdict(question, answer, evasion=None, *, status="classified", model="tiny@1", **fields):
    place = {"speaker": "Ada Brandt", "asker": "Noor Café", "source": SOURCE, "location": "line 1"}
    place |= {name: fields.pop(name) for name in [*place, "context", "extra"] if name in fields}
    labels = {"clarity": CLARITY_OF.get(evasion), "evasion": evasion}
    return Verdict(Exchange(question, answer, **place), status, model, **labels | fields)


_SHARED = {
    "context": "Good morning. When does the dredging start? And what will it cost?",
    "location": "line 3",
}
VERDICTS = [
    verdict(
        "When does the dredging start?",
        LONG_REPLY,
        "Explicit",
        confidence=0.93,
        evidence="The dredging starts in May.",
        **_SHARED,
    ),
    verdict(
        "And what will it cost?",
        LONG_REPLY,
        "Declining to answer",
        confidence=0.71,
        evidence="I can’t discuss the price.",
        truncated=True,
        **_SHARED,
    ),
    verdict(
        "Did you sign the lease?",
        "I signed it—\n\n—only after the vote.",
        "Implicit",
        confidence=0.41,
        unsure=True,
        evidence="I signed it—\n\n—only after the vote.",
        location="line 9",
    ),
    verdict(
        "Is the pier safe?",
        "We inspect it weekly.",
        "Dodging",
        confidence=0.62,
        corrected_clarity="Ambivalent",
        corrected_evasion="General",
        location="line 14",
    ),
    verdict("Who pays?", "The port does.", "Explicit", reason="It names the payer.", speaker="Eli Moss"),
    verdict("But surely the—", "", status="cut_off", speaker="Kit Varga", location="line 20"),
]

PRESSED = [
    verdict(
        question, answer, label, asker=asker, location=f"line {n}", extra={"thread": topic, "topic": topic}
    )
    for n, (topic, asker, question, answer, label) in enumerate(
        [
            ("Money", "Noor Café", "Who paid for the trip?", "It was a useful trip.", "Deflection"),
            ("Money", "Noor Café", "But who paid?", "I won’t go into that.", "Declining to answer"),
            ("Money", "Kit Varga", "Did the contractor pay for it?", "I don’t know.", "Claims ignorance"),
            ("Ferry", "Lu Sato", "Will the fares rise?", "We keep them under review.", "General"),
            ("Ferry", "Lu Sato", "So will they rise?", "Yes, in May.", "Explicit"),
        ],
        50,
    )
]
