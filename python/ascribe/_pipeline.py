"""The choices for a run, and the runs."""

import json
from collections.abc import Iterable
from typing import Any

from . import _native
from ._analysis import Analysis
from ._module import Module
from ._records import Finding, StrategyRow


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


class Ascribe:
    """What to run, chosen as by the command line's flags. One value can serve many modules and threads."""

    def __init__(
        self,
        *,
        only: str | Iterable[str] | None = None,
        skip: str | Iterable[str] = (),
        deep: bool = False,
        typed_calls: bool = False,
        strategy: str | None = None,
        threads: int | None = None,
        max_potential_values: int | None = None,
        max_steps: int | None = None,
    ) -> None:
        self._native = _native.Settings(
            {
                "only": None if only is None else _names(only),
                "skip": _names(skip),
                "deep": deep,
                "typed_calls": typed_calls,
                "strategy": strategy,
                "threads": threads,
                "max_potential_values": max_potential_values,
                "max_steps": max_steps,
            }
        )

    def names(self) -> list[str]:
        """The names of all attributes and rewrites."""
        return self._native.names()

    def strategies(self) -> list[str]:
        """The names of all strategies."""
        return self._native.strategies()

    def optimize(self, module: Module) -> dict[str, Any]:
        """Rewrites the module in place. Returns times and counts of edits, in the shape of `ascribe opt --stats`."""
        statistics: dict[str, Any] = json.loads(self._native.optimize(module._native))
        return statistics

    def analyze(self, module: Module, *, explanations: bool = True) -> Analysis:
        """Deduces the facts, and leaves the module as it is. Without `explanations` it takes less memory."""
        return Analysis(self._native.analyze(module._native, explanations), explanations)

    def check(
        self, module: Module, *, asserts: str | Iterable[str] = (), distinct: str | Iterable[str] = ()
    ) -> list[Finding]:
        """Judges the calls of these functions, as `ascribe check` does with `--assert` and `--distinct`."""
        report = json.loads(self._native.check(module._native, _names(asserts), _names(distinct)))
        nowhere = {"file": None, "line": None, "column": None}
        return [
            Finding(each["check"], each["verdict"], each["message"], each["function"], **(each["source"] or nowhere))
            for each in report["findings"]
        ]

    def compare(self, module: Module, strategies: str | Iterable[str] | None = None) -> list[StrategyRow]:
        """Solves once under each of these strategies, or under all."""
        names = self.strategies() if strategies is None else _names(strategies)
        runs = json.loads(self._native.compare(module._native, names))["inputs"][0]["strategies"]
        return [StrategyRow(run["strategy"], *(run["total"][key] for key in StrategyRow._fields[1:])) for run in runs]
