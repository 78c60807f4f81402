"""A comparison as a dot plot: one panel per clarity label, so that nothing depends on colour."""

import re
from dataclasses import replace
from textwrap import wrap

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from nonanswer._util.text import count, printable
from nonanswer.rates.comparison import Comparison
from nonanswer.reporting.console.comparison import notes, shown_rows, warnings, with_interval
from nonanswer.reporting.html.private_paths import short_names
from nonanswer.taxonomy import CLARITY, MEANING, slug


def render_plot(comparison: Comparison, suffix: str) -> str:
    """An SVG file, or a page with the plot and its table. Neither loads anything else."""
    comparison = _without_folders(comparison)
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_allowed_in_xml,
    )
    templates.filters |= {"wrap": wrap, "counted": count, "with_interval": with_interval}
    return templates.get_template(f"comparison{suffix}.jinja").render(
        comparison=comparison,
        title=f"Clarity of replies by {comparison.by}",
        labels={label: MEANING[label] for label in CLARITY},
        notes=notes(comparison) + warnings(comparison),
        shown=shown_rows(comparison),
    )


def _without_folders(comparison: Comparison) -> Comparison:
    """A plot gets published, and a path can name its author."""
    groups = comparison.groups
    if slug(comparison.by) == "source":
        groups = dict(zip(short_names(groups).values(), groups.values(), strict=True))
    return replace(
        comparison,
        groups=groups,
        copies=[list(short_names(sources).values()) for sources in comparison.copies],
    )


def _allowed_in_xml(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return re.sub("[\ufffe\uffff]", "\ufffd", printable(value))
    return value
