import html
import os
import subprocess
import sys
import threading
from pathlib import Path

import pandas
import pytest

import ascribe
from ascribe import Ascribe, Module

DEMO = Path(__file__).parents[2] / "examples/demo.ll"
POINTERS = """
@cell = internal global [2 x i32] zeroinitializer
declare void @expect(i1)
define internal i8 @one() { ret i8 1 }
define internal i8 @two() { ret i8 2 }
define i32 @f(i1 %first, ptr %any) {
  %callee = select i1 %first, ptr @one, ptr @two
  %result = call i8 %callee()
  %is_small = icmp ult i8 %result, 3
  call void @expect(i1 %is_small)
  call void @expect(i1 %first)
  %second = getelementptr inbounds i8, ptr @cell, i64 4
  %loaded = load i32, ptr %second
  ret i32 %loaded
}
"""


def test_optimize_rewrites_in_place() -> None:
    module = Module.open(DEMO)
    statistics = Ascribe().optimize(module)
    assert "ret i1 false" in Module.parse(module.to_bitcode()).to_text()
    assert statistics["attributes"]["nounwind"]["edits"] > 0


def test_settings_choose_what_runs() -> None:
    module = Module.open(DEMO)
    Ascribe(only="nounwind", threads=1, strategy="wto").optimize(module)
    assert "ret i1 false" not in module.to_text()


def test_facts_are_python_values() -> None:
    analysis = Ascribe().analyze(Module.open(DEMO))
    size = analysis.at("@scale:%size")
    assert size["potential-values"] == (1, 3)
    assert size["range"] == ascribe.Range(32, (1, 3), (1, 3), known_zeros=0xFFFF_FFFC, known_ones=1)
    assert analysis.at("@run")["nounwind"] is True
    assert analysis.at("@run:%out")["align"] == 4
    assert analysis.at("@scale:%fail") == {"liveness": "dead"}


def test_wide_negative_and_float_constants_are_exact() -> None:
    source = f"""define void @f(i1 %c) {{
      %wide = select i1 %c, i200 {-(2**150)}, i200 -1
      %zero = select i1 %c, double 0.0, double -0.0
      ret void
    }}"""
    analysis = Ascribe().analyze(Module.parse(source))
    assert set(analysis.at("@f:%wide")["potential-values"]) == {-(2**150), -1}
    assert sorted(map(str, analysis.at("@f:%zero")["potential-values"])) == ["-0.0", "0.0"]


def test_an_analysis_explains_after_the_module_has_changed() -> None:
    module = Module.open(DEMO)
    analysis = Ascribe().analyze(module)
    Ascribe().optimize(module)
    assert "@run:%size" in analysis.explain("@scale:%size", "potential-values")


def test_pandas_takes_the_rows() -> None:
    analysis = Ascribe(deep=True).analyze(Module.parse(POINTERS))
    facts, calls = pandas.DataFrame(analysis.facts()), pandas.DataFrame(analysis.calls())
    assert "@one" in set(facts[facts.attribute == "nounwind"].position)
    assert list(calls[calls.position == "@f:%result"].callee) == ["@one", "@two"]
    assert ("@f:%second", "@cell", 4, 0) in analysis.points_to()
    assert ("@f:%any", None, None, None) in analysis.points_to()


def test_without_deep_a_call_through_a_pointer_may_run_anything() -> None:
    analysis = Ascribe().analyze(Module.parse(POINTERS))
    assert ("@f", "@f:%result", None) in analysis.calls()
    with pytest.raises(ValueError, match="deep=True"):
        analysis.points_to()


def test_check_judges_each_claim() -> None:
    findings = Ascribe(deep=True).check(Module.parse(POINTERS), asserts="expect")
    assert [finding.verdict for finding in findings] == ["proved", "unknown"]


def test_all_strategies_agree() -> None:
    rows = Ascribe().compare(Module.open(DEMO))
    assert [row.strategy for row in rows] == Ascribe().strategies()
    assert all(row.agrees and row.firings > 0 for row in rows)


def test_a_notebook_shows_the_facts() -> None:
    module = Module.open(DEMO)
    page = Ascribe().analyze(module).to_html()
    assert page != Ascribe(skip="potential-values").analyze(module).to_html()
    assert f'srcdoc="{html.escape(page)}"' in module._repr_html_()
    assert "{1, 3}" in Ascribe().analyze(module, explanations=False)._repr_html_()


def test_errors_are_typed() -> None:
    with pytest.raises(ascribe.InputError, match="bad.ll:1:1"):
        Module.parse("not IR", "bad.ll")
    with pytest.raises(ascribe.InputError, match="main"):
        Module.open(DEMO, whole_program=True)
    with pytest.raises(ascribe.UnknownNameError, match="nonnull"):
        Ascribe(skip="nonul")
    with pytest.raises(ascribe.UnknownNameError, match="expect"):
        Ascribe().check(Module.parse(POINTERS), asserts="expects")
    with pytest.raises(ascribe.UnknownNameError, match="%size"):
        Ascribe().analyze(Module.open(DEMO)).at("@scale:%sise")
    with pytest.raises(ValueError, match="threads"):
        Ascribe(threads=0)


def test_a_missing_llvm_says_what_to_install(tmp_path: Path) -> None:
    environment = {**os.environ, "ASCRIBE_LLVM": str(tmp_path / "missing.so")}
    command = [sys.executable, "-c", "import ascribe; ascribe.Module.parse('')"]
    said = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, check=False).stderr
    assert "ascribe.NoLlvmError" in said
    assert "apt install libllvm22" in said


def test_other_threads_run_during_a_solve() -> None:
    module = Module.parse("\n".join(f"define i32 @f{n}(i32 %x) {{ ret i32 %x }}" for n in range(2000)))
    solver = threading.Thread(target=Ascribe().optimize, args=[module])
    # With no forced switches, `start` returns before the solve ends only if the solve lets go of the lock.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        solver.start()
        overlapped = solver.is_alive()
    finally:
        sys.setswitchinterval(interval)
    solver.join()
    assert overlapped


def test_the_example_of_the_manual_runs(monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]) -> None:
    monkeypatch.chdir(DEMO.parents[1])
    exec(Path("docs/python.md").read_text().split("```python")[1].split("```")[0])  # noqa: S102
    assert "ret i1 false" in capsys.readouterr().out
