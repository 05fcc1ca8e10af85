"""The report that users get, which can write itself in every form."""

from typing import Any

from mfref.checking.report import Report
from mfref.checking.reports import data, junit, text
from mfref.formats.files import PathLike, write_text
from mfref.notebook import html_text
lazy from mfref.checking.reports import html  # matplotlib is slow to import


class WritableReport(Report):
    def __str__(self) -> str:
        return text.render(self)

    def _repr_html_(self) -> str:
        return html_text(str(self))

    def as_dict(self) -> dict[str, Any]:
        """What `mfref check --format json` prints."""
        return data.as_dict(self)

    def write_junit(self, path: PathLike) -> None:
        write_text(path, junit.render(self))

    def write_html(self, path: PathLike) -> None:
        """One self-contained page with the verdict, findings, curves and an error map."""
        write_text(path, html.render(self))
