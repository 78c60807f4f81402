import pytest

from nonanswer.records import Exchange

PAIRS = [
    ("Who paid for your trip to the boat show?", "It was a very useful trip for the town."),
    ("But who paid for it?", "I am not going to get into that."),
    ("When will the ferry fares rise?", "Fares on the ferry stay as they are until May."),
    ("How many nurses has the hospital lost this year?", "The hospital has lost about forty nurses."),
    ("Is the waiting list for surgery getting longer?", "Patients wait too long, and doctors tell me so."),
    ("Why are the buses to the station always late?", "The bus company is short of drivers."),
    ("Will the primary school get its new classrooms?", "The pupils and teachers move in next term."),
    ("Are teachers going on strike over exams?", "I hope that the schools stay open."),
    ("Mayor, can you tell us who paid for the trip to the boat show?", "I have nothing to add."),
]


@pytest.fixture
def briefing():
    """A model-written briefing, in which the first point is pressed at once, and again at the end."""
    return [
        Exchange(question, answer, question, "Q", "Mayor Quill", "may.txt", f"line {number}")
        for number, (question, answer) in enumerate(PAIRS, 1)
    ]
