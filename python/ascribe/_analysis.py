"""The facts of one module."""

import html
import json
from functools import cached_property
from typing import Any

from . import _native
from ._records import CallRow, Fact, FactRow, PointsToRow


class Analysis:
    """What `Ascribe.analyze` found. It stays valid when the module changes."""

    def __init__(self, native: _native.Analysis, explanations: bool) -> None:
        self._native = native
        self._explanations = explanations

    @cached_property
    def _positions(self) -> list[tuple[str, str, int | None, list[tuple[str, str, Fact]]]]:
        return self._native.positions()

    def at(self, position: str) -> dict[str, Fact]:
        """The facts at `@f`, `@f:%x`, `@f:%block` or `@f:ret`, by attribute. For many positions, `facts` is faster."""
        index = self._native.find(position)
        return {} if index is None else {attribute: value for attribute, _, value in self._positions[index][3]}

    def facts(self) -> list[FactRow]:
        """Every fact, in the module's order."""
        return [FactRow(name, kind, index, *fact) for name, kind, index, facts in self._positions for fact in facts]

    def calls(self) -> list[CallRow]:
        """The call graph of the code that may run. With `deep`, it names the callees of calls through pointers."""
        return [CallRow(*row) for row in self._native.calls()]

    def points_to(self) -> list[PointsToRow]:
        """What each pointer may address. It needs `deep`."""
        rows = self._native.points_to()
        if rows is None:
            raise ValueError("`points-to` is switched off: analyse with Ascribe(deep=True)")
        return [PointsToRow(*row) for row in rows]

    def explain(self, position: str, attribute: str) -> str:
        """Why a fact holds, or what spoiled it."""
        return self._explaining().explain(position, attribute)

    def statistics(self) -> dict[str, Any]:
        """What the solve cost and found, as `ascribe opt --stats` writes it."""
        statistics: dict[str, Any] = json.loads(self._native.statistics())
        return statistics

    def to_text(self) -> str:
        """The module with its facts, as `ascribe show` prints it."""
        return self._native.to_text()

    def to_html(self) -> str:
        """The page of `ascribe show --format html`."""
        return self._explaining().to_html()

    def _explaining(self) -> _native.Analysis:
        if not self._explanations:
            raise ValueError("this analysis was made with explanations=False")
        return self._native

    def _repr_html_(self) -> str:
        if not self._explanations:
            return f"<pre>{html.escape(self.to_text())}</pre>"
        # The frame keeps the page's styles and script apart from the notebook's.
        page = html.escape(self.to_html())
        return f'<iframe sandbox="allow-scripts" style="width: 100%; height: 32em; border: 0" srcdoc="{page}"></iframe>'
