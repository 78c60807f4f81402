"""`nonanswer reproduce`: a paper's grid, trained here or on a cluster, and its report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from nonanswer.errors import NonanswerError
from nonanswer.experiments.data import QEVASION_ROWS, Dataset, DataSource, describe_data
from nonanswer.experiments.grid import build_grid, list_backbones, pin_backbones
from nonanswer.experiments.judges import Judge, check_models, open_judges
from nonanswer.experiments.packaged import PACKAGED, PREFIX, find_labels_file, score_packaged
from nonanswer.experiments.paper import RECIPES, read_paper
from nonanswer.experiments.post_hoc import list_studies, score_adjustments
from nonanswer.experiments.runs import RunStore, SystemRuns
from nonanswer.experiments.scores import Scores
from nonanswer.experiments.stand_ins import write_stand_ins
from nonanswer.pipeline.executors import in_order, open_executor
from nonanswer.training.data.examples import find_usable_rows
from nonanswer.training.data.side_tables import read_distortions, read_intermediate
from nonanswer.training.data.splits import split_rows
from nonanswer.training.fit.estimate import duration, estimate_seconds, total_time
from nonanswer.training.model.masking import load_masker
from nonanswer.training.recipe import Backbone, Recipe

_TINY_RUN_SECONDS = 1.0
_DOWNLOADED = f"{PREFIX}large"
"""It runs only when it is named, since it must be downloaded."""
_NOT_CHOSEN = "not chosen with `--only`"


@dataclass(frozen=True)
class Request:
    paper: str
    scale: str
    output: Path
    data: Path | None = None
    recipe: str | None = None
    """A file, or the name of a recipe that ships, in place of the paper's."""
    inputs: Mapping[str, Path] = field(default_factory=dict)
    """The side tasks' files, by option."""
    models: Sequence[str] = ()
    """LLMs, and `large`."""
    llm_options: Mapping[str, Any] = field(default_factory=dict)
    scheduler: str | None = None
    only: Sequence[str] = ()
    """The systems to run. Without any, all are."""


class Reproduction:
    def __init__(self, request: Request, say: Callable[[str], None]) -> None:
        self._llms = [name for name in request.models if PREFIX + name not in PACKAGED]
        check_models(self._llms, request.llm_options)
        for option, path in request.inputs.items():
            if not path.exists():
                raise NonanswerError(f"--{option} {path}: no such file. Check the path.")
        self.request, self.say = request, say
        self.paper = read_paper(request.paper)
        self.scale = self.paper.scales[request.scale]
        self.failures: list[str] = []
        self._source = DataSource(request.data and request.data.resolve(), self.scale.generated)
        shipped = RECIPES / f"{request.recipe or request.paper}.toml"
        self._recipe = shipped if shipped.is_file() else Path(str(request.recipe)).resolve()
        name = f"{request.paper}-{self._recipe.stem.removeprefix(f'{request.paper}-')}"
        self.folder = request.output / f"{name if request.recipe else request.paper}-{request.scale}"
        self._stand_ins = request.output.resolve() / "stand-ins"
        if self.scale.generated:
            self._stand_ins /= self._data.digest[:16]
        self.grid = build_grid(self.paper, self.scale, self._recipe, request.inputs, self._stand_ins)
        self._chosen = self._choose_systems()

    def dry_run(self) -> list[str]:
        """The runs and their time. Writes nothing, and needs data only for finished runs and LLMs."""
        at_hand = self._has_begun or self.request.data or self.scale.generated
        sizes = (len(self._data.train), len(self._data.test)) if at_hand else QEVASION_ROWS
        self._settle_grid({})
        lines, left = [], []
        for recipe, systems in self.grid.runs.items():
            if self._has_begun and self._store.path(recipe).exists():
                time = "finished"
            else:
                left.append(_TINY_RUN_SECONDS if self.scale.generated else estimate_seconds(recipe, *sizes))
                time = duration(left[-1])
            lines.append(f"{time:>8}  {Path(recipe.backbone.name).name}  {_name(recipe, systems)}")
        lines += [
            f"Score {name}, which the estimate leaves out." for name in PACKAGED if name in self._chosen
        ]
        lines += [f"Skipped {name}: {reason}." for name, reason in self.grid.skipped.items()]
        lines += [f"LLM {judge.estimate()}" for judge in self._judges]
        lines.append(
            f"{len(self.grid.runs)} runs, {len(left)} to train. {total_time(left) if left else ''}".strip()
        )
        return [*lines, f"At full scale the paper reports {self.paper.published_compute}."]

    def run(self) -> list[str]:
        """Train what is not yet trained and write the report. Gives the cells that were skipped."""
        from nonanswer.experiments.baselines import score_baselines
        from nonanswer.experiments.figures import FigureData
        from nonanswer.experiments.report import ReportContent, make_caption, write_recipes, write_report

        self._prepare()
        write_recipes(self.grid.systems, self.folder)
        with open_executor(self.request.scheduler, self.say) as executor:
            scores = describe_data(self._whole) | self._ask_llms()
            if "baselines" in self._chosen:
                self.say("Fitting the baselines")
                scores |= score_baselines(self._data.train)
            runs = self.grid.runs
            jobs = [(recipe, path) for recipe in runs if not (path := self._store.path(recipe)).exists()]
            self.say(f"{len(runs)} runs, {len(jobs)} to train")
            for i, seconds in enumerate(in_order(executor, self._store.train, jobs)):
                recipe = jobs[i][0]
                self.say(
                    f"Trained {i + 1} of {len(jobs)} in {duration(seconds)}: {_name(recipe, runs[recipe])}"
                )

        outcomes = {
            name: SystemRuns(system, [self._store.read(member) for member in system.panels()[0]], self._data)
            for name, system in self.grid.systems.items()
        }
        for name, outcome in outcomes.items():
            scores |= outcome.scores(name)
        scores |= self._score_packaged()
        if self.paper.post_hoc:
            scores |= score_adjustments(self.paper.post_hoc, outcomes, self.scale.trials)
        given = {**self.request.inputs, **({"recipe": self._recipe} if self.request.recipe else {})}
        findings = ReportContent(
            self.request.scale,
            make_caption(self.request.scale, self.scale, self.grid, self._source, self._data, given),
            scores,
            FigureData(self._whole, outcomes),
            self._list_skipped(),
            {judge.source: judge.name for judge in self._judges},
            {
                name: [self._store.path(run.recipe).name for run in each.runs]
                for name, each in outcomes.items()
            },
        )
        return write_report(self.paper, findings, self.folder)

    def _choose_systems(self) -> set[str]:
        known = [*self.paper.systems, *(["baselines"] if self.paper.baselines else []), *PACKAGED]
        for name in self.request.only:
            if name not in known:
                raise NonanswerError(
                    f"--only {name}: there is no such system. Choose from: {', '.join(known)}."
                )
        named = {PREFIX + name for name in self.request.models} & PACKAGED.keys()
        return set(self.request.only or set(known) - {_DOWNLOADED}) | named

    def _settle_grid(self, faults: Mapping[Backbone, str]) -> None:
        """Keep the systems that were chosen and can be trained, and any other whose runs are all finished."""
        for name, system in list(self.grid.systems.items()):
            fault = next((faults[each] for each in list_backbones(system) if each in faults), "")
            self.grid.systems[name] = pinned = pin_backbones(system)
            finished = self._has_begun and all(self._store.path(run).exists() for run in pinned.panels()[0])
            if not finished and (fault or name not in self._chosen):
                self.grid.skip(name, fault or _NOT_CHOSEN)

    def _try_backbones(self) -> dict[Backbone, str]:
        """Load each chosen backbone once, and say what is wrong with those that cannot be had."""
        from nonanswer.training.model.backbone import load_pretrained

        systems = [system for name, system in self.grid.systems.items() if name in self._chosen]
        faults = {}
        for backbone in dict.fromkeys(each for system in systems for each in list_backbones(system)):
            try:
                load_pretrained(backbone, self._recipe.parent)
            except NonanswerError as error:
                faults[backbone] = str(error).rstrip(".")
                self.say(f"{error} Its systems are skipped.")
        return faults

    def _score_packaged(self) -> Scores:
        scores: Scores = {}
        splits = {split: getattr(self._data, split) for split in self.paper.packaged_on}
        for name in PACKAGED:
            finished = all(
                find_labels_file(name, rows, self._store.folder).exists() for rows in splits.values()
            )
            if not finished and name not in self._chosen:
                self.grid.skip(name, "give `--model large`" if name == _DOWNLOADED else _NOT_CHOSEN)
                continue
            self.say(f"Scoring {name}")
            try:
                for split, rows in splits.items():
                    scores |= score_packaged(name, split, rows, self._store.folder)
            except NonanswerError as error:  # Its backbone cannot be had.
                self.grid.skip(name, str(error).rstrip("."))
        return scores

    def _list_skipped(self) -> dict[str, str]:
        """The reason for each source of scores that has none: systems, and what is computed from them."""
        skipped = dict(self.grid.skipped)
        if "baselines" not in self._chosen:
            skipped |= dict.fromkeys(self.paper.baselines, _NOT_CHOSEN)
        for study, needed in (list_studies(self.paper.post_hoc) if self.paper.post_hoc else {}).items():
            if missing := [name for name in needed if name in skipped]:
                skipped[study] = skipped[missing[0]]
        return skipped

    def _prepare(self) -> None:
        """Make the stand-ins, and meet any fault in the inputs now, not hours into the grid."""
        rows, systems, base = self._data.train, self.grid.systems.values(), self._recipe.parent
        for system in (system for name, system in self.grid.systems.items() if name in self._chosen):
            split_rows(rows, find_usable_rows(rows, system), system.split)
        self._store.folder.mkdir(parents=True, exist_ok=True)
        if self.scale.generated:
            masks = any(system.masking for system in systems)
            write_stand_ins(self._stand_ins, self.scale.backbones.values(), rows, masks)
        self._settle_grid(self._try_backbones())
        for system in systems:
            if system.intermediate:
                read_intermediate(base / system.intermediate.table, system.intermediate.label_column)
            if system.distortion:
                read_distortions(base / system.distortion.table)
            if system.masking:
                load_masker(system.masking, base)

    def _ask_llms(self) -> Scores:
        scores: Scores = {}
        for judge in self._judges:
            self.say(f"Asking {judge.name} about {len(judge.gold):,} rows")
            try:
                found, failures = judge.scores()
            finally:
                self.say(f"Used at {judge.classifier.server}: {judge.classifier.usage}")
            scores |= found
            if failures:
                self.failures.append(
                    f"{judge.name} failed on {len(failures):,} rows. The first: {failures[0]}"
                )
        return scores

    @property
    def _has_begun(self) -> bool:
        return (self.request.output / "runs").is_dir()

    @cached_property
    def _whole(self) -> Dataset:
        return self._source.read()

    @cached_property
    def _data(self) -> Dataset:
        return self._whole.sample(self.scale.rows)

    @cached_property
    def _store(self) -> RunStore:
        folder = self.request.output.resolve() / "runs"
        return RunStore(folder, self._recipe.parent, self._source, self.scale, self._data.digest)

    @cached_property
    def _judges(self) -> list[Judge]:
        options = self.request.llm_options
        return open_judges(self._llms, options, self.paper.llm, self._data) if self._llms else []


def _name(recipe: Recipe, systems: list[str]) -> str:
    return f"seed {recipe.seed}, fold {recipe.split.fold}, for {', '.join(systems)}"
