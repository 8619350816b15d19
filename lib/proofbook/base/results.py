"""What every study's library call returns."""

from abc import ABC, abstractmethod
from html import escape
from typing import TYPE_CHECKING, ClassVar

from proofbook.base.phrases import counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_PREVIEW_ROWS = 10


class Result(ABC):
    """A study's measurements. Subclasses are `@dataclass(frozen=True, repr=False, eq=False)`."""

    # The DataFrame attributes, each with what a row of it is. The first is the one to read first.
    TABLES: ClassVar[dict[str, str]]

    @property
    @abstractmethod
    def finding(self) -> str:
        """What was measured, in a sentence or two. Verdicts are the notebook's to give."""

    @abstractmethod
    def plot(self) -> "Figure":
        """The study's lead figure."""

    @property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """The tables that have rows, by name."""
        frames = {name: getattr(self, name) for name in self.TABLES}
        return {name: frame for name, frame in frames.items() if frame is not None and len(frame)}

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name} ({counted(len(frame), 'row')})" for name, frame in self.tables.items())
        return f"{type(self).__name__}: {self.finding}\nTables: {sizes or 'none'}"

    def _repr_html_(self) -> str:
        parts = [
            f"<details{'' if index else ' open'}><summary><code>.{name}</code> {escape(self.TABLES[name])} "
            f"({counted(len(frame), 'row')})</summary>{frame.to_html(max_rows=_PREVIEW_ROWS, border=0)}</details>"
            for index, (name, frame) in enumerate(self.tables.items())
        ]
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{type(self).__name__}.</b> {escape(self.finding)}</p>'
            f"{''.join(parts)}<p><code>.plot()</code> draws it.</p></div>"
        )
