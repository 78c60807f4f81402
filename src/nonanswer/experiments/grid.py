"""From a paper and a scale to the recipe of every run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nonanswer.errors import NonanswerError
from nonanswer.experiments.paper import Paper, Scale, System
from nonanswer.experiments.stand_ins import FILES
from nonanswer.training.fingerprints import find_cached_commit
from nonanswer.training.recipe import Backbone, Recipe, checked_recipe, read_recipe

RECOGNISER = "en_core_web_lg"

_PLACE_OF = {
    "recogniser": ("masking", "recogniser"),
    "intermediate": ("intermediate", "table"),
    "distortions": ("distortion", "table"),
}


@dataclass(frozen=True)
class Grid:
    systems: dict[str, Recipe] = field(default_factory=dict)
    """Each with the `ensemble` that lists its seeds and folds."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The other systems, each with the reason."""

    @property
    def runs(self) -> dict[Recipe, list[str]]:
        """Each run once, with the systems that share it."""
        runs: dict[Recipe, list[str]] = {}
        for name, system in self.systems.items():
            for member in system.panels()[0]:
                runs.setdefault(member, []).append(name)
        return runs

    def skip(self, name: str, reason: str) -> None:
        self.systems.pop(name, None)
        self.skipped[name] = reason


def list_backbones(recipe: Recipe) -> list[Backbone]:
    """Return the pretrained models that a system loads, each by its name and revision alone."""
    distortion = recipe.distortion
    embedder = [Backbone(name=distortion.embedder, revision=distortion.revision)] if distortion else []
    return [Backbone(name=recipe.backbone.name, revision=recipe.backbone.revision), *embedder]


def pin_backbones(recipe: Recipe) -> Recipe:
    """Name the commit of each hub model, so that its runs are not reused once it has changed."""
    pinned = {
        section: getattr(recipe, section).model_copy(update={"revision": find_cached_commit(backbone)})
        for section, backbone in zip(("backbone", "distortion"), list_backbones(recipe), strict=False)
    }
    return recipe.model_copy(update=pinned)


def build_grid(
    paper: Paper, scale: Scale, recipe_path: Path, inputs: Mapping[str, Path], stand_ins: Path
) -> Grid:
    """`inputs` are those that were given, by need. `stand_ins` is where generated ones will be."""
    recipe = read_recipe(recipe_path)
    if not recipe.ensemble or (paper.post_hoc and not recipe.ensemble.every_fold):
        wanted = "seeds and every_fold = true" if paper.post_hoc else "seeds"
        raise NonanswerError(f"{recipe_path}: this paper's grid needs an [ensemble] with {wanted}. Add one.")
    places = {need: str(stand_ins / name) for need, name in FILES.items() if scale.generated}
    if not scale.generated and find_spec(RECOGNISER):
        places["recogniser"] = RECOGNISER
    places |= {need: str(path.resolve()) for need, path in inputs.items()}
    backbones = {
        name: str(stand_ins / other) if scale.generated else other for name, other in scale.backbones.items()
    }

    grid = Grid()
    for name, system in paper.systems.items():
        if reason := _obstacle(system, places):
            grid.skipped[name] = reason
        else:
            settings = _settings(recipe, system, scale, backbones, places)
            grid.systems[name] = checked_recipe(settings, recipe_path)
    return grid


def _obstacle(system: System, places: Mapping[str, str]) -> str | None:
    if system.needs == "recogniser":
        if not find_spec("spacy"):
            return "install spaCy with `pip install 'nonanswer[masking]'`"
        if system.needs not in places:
            return f"run `python -m spacy download {RECOGNISER}`, or give `--recogniser DIR`"
    if system.needs and system.needs not in places:
        return f"give `--{system.needs} FILE`"
    return None


def _settings(
    recipe: Recipe, system: System, scale: Scale, backbones: Mapping[str, str], places: Mapping[str, str]
) -> dict[str, Any]:
    settings = _changed(recipe.model_dump(exclude_none=True), system.changes)
    # A scale shrinks a side task where there is one, and does not add one.
    settings = _changed(settings, {key: value for key, value in scale.changes.items() if key in settings})
    backbone = backbones.get(system.backbone, system.backbone)
    if backbone != recipe.backbone.name:
        settings["backbone"] |= {"name": backbone, "revision": None}
        del settings["backbone"]["licence"]
    seeds = settings["ensemble"]["seeds"][: system.seeds][: scale.seeds]
    settings["ensemble"] |= {"seeds": seeds, "clarity_backbone": None}
    if system.needs:
        section, key = _PLACE_OF[system.needs]
        settings[section][key] = places[system.needs]
    if distortion := settings.get("distortion"):
        distortion["embedder"] = backbones.get(distortion["embedder"], distortion["embedder"])
    return settings


def _changed(settings: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return settings | {
        key: _changed(settings.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in changes.items()
    }
