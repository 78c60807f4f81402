import pytest

from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labels, read_predictions
from nonanswer.scoring.alignment import align


@pytest.fixture
def aligned(tmp_path, monkeypatch):
    """The predicted evasion labels in the gold's order, from two CSV files with `;` between their lines."""
    monkeypatch.chdir(tmp_path)

    def run(predicted, gold):
        for name, text in (("ours.csv", predicted), ("gold.csv", gold)):
            (tmp_path / name).write_text(text.replace(";", "\n"))
        return [row.evasion for row in align(read_predictions("ours.csv"), read_labels("gold.csv"))]

    return run


@pytest.mark.parametrize(
    ("predicted", "gold"),
    [
        ("Explicit;Dodging", "id,evasion;7,General;3,General"),
        ("ID,evasion;3,Dodging;7,Explicit", "id,evasion;7,General;3,General"),
        ("id,input_id,evasion;qb-1,3,Dodging;qa-1,7,Explicit", "id,evasion;7,General;3,General"),
        (
            "id,question,evasion;qa-1,Why?,Explicit;qb-1,How?,Dodging",
            "id,q,label;7,Why?,General;3,How?,General",
        ),
        ("id,source,evasion;1,b,Dodging;1,a,Explicit", "id,source,evasion;1,a,General;1,b,General"),
        ("id,source,evasion;1,a,Explicit;1,b,Dodging", "id,source,evasion;1,x,General;1,y,General"),
        ("id,question,evasion;1,How?,Dodging;1,Why?,Explicit", "id,q,label;1,Why?,General;1,How?,General"),
        ("question,evasion;Why  not?,Explicit;How?,Dodging", "q,label;Why not? ,General;How?,General"),
        (
            "id,source,evasion;1,in/a,General;1,in/b,Explicit;2,in/b,Dodging",
            "id,source,corrected_clarity;1,b,Ambivalent;2,b,Ambivalent",
        ),
        ("id,evasion;1,Explicit;2,Dodging;3,General", "id,corrected_evasion;1,General;2,General"),
        (
            "id,evasion;1,Explicit;2,Dodging;3,General",
            "id,evasion,model_labels;1,General,Clear Reply > Explicit;2,General,Ambivalent > Dodging",
        ),
    ],
    ids=[
        *("position", "id", "the gold's own ids", "unrelated ids", "an id in two sources", "renamed sources"),
        *("an id with two texts", "white space", "corrections of some rows"),
        *("some evasion labels corrected", "some labels typed over"),
    ],
)
def test_rows_find_their_partners(aligned, predicted, gold):
    assert aligned(predicted, gold) == ["Explicit", "Dodging"]


@pytest.mark.parametrize(
    ("predicted", "gold", "message"),
    [
        ("General;General", "General;General;General", "has 2 rows and gold.csv has 3: gold.csv, row 3"),
        ("Explicit;Dodging", "label;General", "ours.csv, row 2 has no partner"),
        ("id,label;1,Explicit", "id,label;1,General;2,General", "gold.csv, row 3: no prediction .* '2'"),
        ("id,label;8,Explicit", "id,label;1,General", "gold.csv, row 2: no prediction"),
        ("id,label;1,Explicit;2,Dodging", "id,label;1,General", "ours.csv, row 3: the id '2' is not"),
        ("id,label;1,Explicit;1,Dodging", "id,label;1,General", "ours.csv, row 3: the id '1' is used more"),
        ("q,label;A?,General;C?,General", "q,label;A?,General;B?,General;C?,General", r"row 3.*'C\?' .* 'B"),
        ("id,answer,label;1,Yes.,Explicit", "id,answer,label;1,No.,General", "the answer has 'Yes.'"),
    ],
)
def test_files_that_do_not_line_up_are_refused_at_the_first_place(aligned, predicted, gold, message):
    with pytest.raises(NonanswerError, match=message):
        aligned(predicted, gold)


def test_identical_exchanges_that_shared_an_id_in_an_old_file_go_to_their_own_speakers(aligned):
    predicted = "id,speaker,evasion;q3c93690a2d73-1,Tom,Dodging;q3c93690a2d73-2,Ben,Explicit"
    gold = "id,speaker,corrected_evasion;q3c93690a2d73-1,Ben,General;q3c93690a2d73-1,Tom,General"
    assert aligned(predicted, gold) == ["Explicit", "Dodging"]
