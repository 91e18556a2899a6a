"""Renders a report as one HTML file that needs no script and no network. All text is escaped."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

MAX_ROWS = 1000  # of a table on the page; the JSON beside it has them all


@dataclass(frozen=True)
class Table:
    """Rows of cells. A float shows three significant figures, and None shows a dash."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    folded: str = ""  # if set, the table opens on a click of this label


@dataclass(frozen=True)
class Part:
    """One titled section of a page."""

    title: str
    text: str = ""
    figures: dict[str, Figure] = field(default_factory=dict)  # by caption
    tables: Sequence[Table] = ()


@dataclass(frozen=True)
class Page:
    """A whole report."""

    title: str
    subtitle: str
    headlines: dict[str, str]  # the few figures shown large, by label
    parts: Sequence[Part]
    warnings: Sequence[str] = ()

    def write(self, path: Path) -> None:
        """Save the page."""
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("davis_eval", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
        )
        templates.filters.update(cell=_cell, image=_image)
        path.write_text(templates.get_template("page.html").render(page=self, max_rows=MAX_ROWS), encoding="utf-8")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:.1f}"
    return "\N{EN DASH}" if value is None else str(value)


def _image(figure: Figure) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=130)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
