"""Reading and writing modules."""

from __future__ import annotations

import warnings
from os import PathLike

from . import _native
from ._analysis import Analysis


class Module:
    """An LLVM module that has passed the verifier. Make one with `open` or `parse`."""

    def __init__(self, native: _native.Module) -> None:
        self._native = native
        for warning in native.warnings():
            warnings.warn(warning, stacklevel=3)

    @classmethod
    def open(cls, path: str | PathLike[str], *, mem2reg: bool = False, whole_program: bool = False) -> Module:
        """Reads a file of text or bitcode.

        `mem2reg` promotes stack slots to SSA values. `whole_program` assumes that only `main` is called from outside.
        """
        return cls(_native.Module.open(path, mem2reg, whole_program))

    @classmethod
    def parse(
        cls, source: str | bytes, name: str = "module", *, mem2reg: bool = False, whole_program: bool = False
    ) -> Module:
        """As `open`, from text or bitcode in memory. `name` is for messages."""
        data = source.encode(errors="surrogateescape") if isinstance(source, str) else source
        return cls(_native.Module.parse(data, name, mem2reg, whole_program))

    @property
    def name(self) -> str:
        """The name that messages use."""
        return self._native.name()

    def to_text(self) -> str:
        """The module as text."""
        return self._native.to_text().decode(errors="surrogateescape")

    def to_bitcode(self) -> bytes:
        """The module as bitcode."""
        return self._native.to_bitcode()

    def __repr__(self) -> str:
        return f"<ascribe.Module {self.name!r}>"

    def _repr_html_(self) -> str:
        return Analysis(_native.Settings().analyze(self._native, True), True)._repr_html_()
