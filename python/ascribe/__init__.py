"""Dataflow analysis and abstract interpretation over LLVM IR."""

from ._analysis import Analysis
from ._module import Module
from ._native import Error, InputError, InternalError, NoLlvmError, UnknownNameError
from ._pipeline import Ascribe
from ._records import CallRow, Fact, FactRow, Finding, PointsToRow, Range, StrategyRow

__all__ = [
    "Analysis",
    "Ascribe",
    "CallRow",
    "Error",
    "Fact",
    "FactRow",
    "Finding",
    "InputError",
    "InternalError",
    "Module",
    "NoLlvmError",
    "PointsToRow",
    "Range",
    "StrategyRow",
    "UnknownNameError",
]
