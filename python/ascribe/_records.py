"""Results as plain values. `pandas.DataFrame` takes a list of any of the named tuples."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias


@dataclass(frozen=True)
class Range:
    """What is known of an integer. Both pairs of bounds include their ends."""

    width: int
    signed: tuple[int, int]
    unsigned: tuple[int, int]
    known_zeros: int
    known_ones: int


Fact: TypeAlias = bool | int | str | Range | tuple[bool | int | float | str, ...]


class FactRow(NamedTuple):
    """One attribute's fact at one position. A call, its result and its arguments differ in `kind`."""

    position: str
    kind: str
    argument: int | None
    attribute: str
    text: str
    value: Fact


class CallRow(NamedTuple):
    """A function that a call may run. A `callee` of `None` stands for code that the analysis does not name."""

    caller: str
    position: str
    callee: str | None


class PointsToRow(NamedTuple):
    """A pointer may address `offset`, plus any multiple of `stride`, in `object`. `None` stands for any other."""

    pointer: str
    object: str | None
    offset: int | None
    stride: int | None


class Finding(NamedTuple):
    """The verdict on one claim, or what an attribute reports. Its place in the source needs debug info."""

    check: str
    verdict: Literal["proved", "unreachable", "fails", "unknown"]
    message: str
    function: str
    file: str | None
    line: int | None
    column: int | None


class StrategyRow(NamedTuple):
    """What one solve cost, and whether its fixpoint is the first strategy's: `None` if a budget ran out."""

    strategy: str
    solve_seconds: float
    firings: int
    rises: int
    agrees: bool | None
