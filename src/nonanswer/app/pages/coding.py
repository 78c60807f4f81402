"""Drawing a random sample, coding it blind, and settling the coders' disagreements."""

import secrets

from starlette.responses import Response

from nonanswer.app.store import rows, samples
from nonanswer.app.store.decisions import Kind, find_latest, record_decision, require_unchanged
from nonanswer.app.store.project import transaction
from nonanswer.app.web import Visit, choose, route, saved
from nonanswer.estimation import sample as draw
from nonanswer.rates.sampling import RULED_OUT, can_be_drawn, codebook
from nonanswer.taxonomy import EVASION

STRATA = {"": "No groups", "speaker": "Answerer", "source": "File", "topic": "Topic"}


def show_samples(visit: Visit) -> Response:
    listed = [(each, samples.load_codes(visit.db, each.id)) for each in samples.list_samples(visit.db)]
    [total] = visit.db.execute("SELECT count(*) FROM included_rows").fetchone()
    return visit.show("samples.html", samples=listed, total=total, STRATA=STRATA)


def draw_sample(visit: Visit) -> Response:
    db, person = visit.db, visit.require_person()
    population = [(row.id, row.verdict.to_row()) for row in rows.load_included_rows(db)]
    seed = visit.number("seed", secrets.randbelow(10_000))
    by = choose(visit.text("by"), STRATA) or None
    drawn = draw([cells for _, cells in population], visit.number("size"), by=by, seed=seed)
    row_ids = [row_id for row_id, cells in population if can_be_drawn(cells)]
    with transaction(db):
        samples.save_sample(db, person, seed, drawn.summary, drawn.rows, row_ids)
    return saved("The sample is drawn and saved.")


def show_item(visit: Visit) -> Response:
    """Show a coder only the words, and their own code. Settling shows the coders' labels, but no model's."""
    sample, kind = samples.load_sample(visit.db, visit.number("sample")), _read_kind(visit)
    codes = samples.load_codes(visit.db, sample.id)
    items, labels = _list_work(visit, sample, codes)
    left = [item for item in items if item not in labels]
    item = visit.text("item") if visit.text("item") in items else next(iter(left), None)
    latest = item and find_latest(visit.db, sample_id=sample.id, item=item, **_whose(visit, kind))
    return visit.show(
        "code.html",
        sample=sample,
        kind=kind,
        items=items,
        left=len(left),
        item=item,
        cells=item and samples.load_item(visit.db, sample.id, sample.items.index(item)),
        latest=latest,
        votes={
            name: theirs[item]
            for name, theirs in codes.by_coder.items()
            if kind == "settle" and item in theirs
        },
        codebook=codebook(),
        RULED_OUT=RULED_OUT,
    )


def code_item(visit: Visit) -> Response:
    db, person, kind = visit.db, visit.require_person(), _read_kind(visit)
    sample = samples.load_sample(db, visit.number("sample"))
    item = choose(visit.text("item"), tuple(sample.items))
    label = choose(visit.text("decision"), (*EVASION, *RULED_OUT))
    cells = samples.load_item(db, sample.id, sample.items.index(item))
    words = {name: cells[name] for name in ("id", "source", "question", "answer")}
    with transaction(db):
        require_unchanged(
            find_latest(db, sample_id=sample.id, item=item, **_whose(visit, kind)), visit.number("seen")
        )
        decision = record_decision(db, person, kind, label, words, sample_id=sample.id, item=item)
    page = f"/samples/{sample.id}/{kind}"
    visit.remember(page, decision, visit.url(page, item=item))
    return saved(f"Saved: {label}.", visit.url(page))


def _read_kind(visit: Visit) -> Kind:
    return "code" if choose(visit.text("kind"), ("code", "settle")) == "code" else "settle"


def _whose(visit: Visit, kind: Kind) -> dict[str, str]:
    """Each coder has their own code for an item, while it is settled once, by anybody."""
    return {"kind": kind, "person": visit.person} if kind == "code" else {"kind": kind}


def _list_work(
    visit: Visit, sample: samples.StoredSample, codes: samples.Codes
) -> tuple[list[str], dict[str, str]]:
    """Return the items that this screen goes through, and the labels that they have been given on it."""
    if _read_kind(visit) == "code":
        return sample.items, codes.by_coder.get(visit.person, {})
    return codes.list_disputed(sample.items), codes.settled


ROUTES = [
    route("/samples", show_samples, named=True),
    route("/samples", draw_sample, "POST"),
    route("/samples/{sample:int}/{kind}", show_item, named=True),
    route("/samples/{sample:int}/{kind}", code_item, "POST"),
]
