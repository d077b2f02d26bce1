//! Lattice values as Python values.

use ascribe::analyses::values::potential::Possible;
use ascribe::arith::{Int, Number};
use ascribe::prelude::*;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyTuple};

type Object<'py> = PyResult<Bound<'py, PyAny>>;

/// The fact of an attribute at a position, which prints as `text`. One without a better form stays that text.
pub fn fact<'py>(py: Python<'py>, facts: &Facts, position: Position, attribute: &str, text: &str) -> Object<'py> {
    let typed = match attribute {
        "potential-values" => facts.at::<values>(position).and_then(|set| constants(py, &set)),
        "range" => bounds(py, facts, position),
        "align" => text.strip_prefix("align ").and_then(|bytes| Some(bytes.parse::<u64>().ok()?.into_bound_py_any(py))),
        _ => (text == attribute).then(|| true.into_bound_py_any(py)),
    };
    typed.unwrap_or_else(|| text.into_bound_py_any(py))
}

/// A tuple, since a set would take 0.0 and -0.0 for one.
fn constants<'py>(py: Python<'py>, set: &PotentialValues) -> Option<Object<'py>> {
    let members = set.members()?.iter().map(|member| match member {
        Possible::Number(Number::Int(int)) if int.width() == 1 => int.is_one().into_bound_py_any(py),
        Possible::Number(Number::Int(int)) => integer(py, int, true),
        Possible::Number(Number::Float(float)) => float.to_f64().into_bound_py_any(py),
        other => format!("{other:?}").into_bound_py_any(py),
    });
    let all = members.chain(set.may_be_undef().then(|| "undef".into_bound_py_any(py)));
    Some(all.collect::<PyResult<Vec<_>>>().and_then(|all| Ok(PyTuple::new(py, all)?.into_any())))
}

fn bounds<'py>(py: Python<'py>, facts: &Facts, position: Position) -> Option<Object<'py>> {
    let (ir, found) = (facts.ir(), facts.at::<range>(position)?);
    let Type::Int(width) = ir[ir.value_at(position)?].ty else { return None };
    let (signed, unsigned, bits) =
        (found.signed_bounds(width)?, found.unsigned_bounds(width)?, found.known_bits(width));
    let pair = |(a, b): &(Int, Int), is_signed| PyResult::Ok((integer(py, a, is_signed)?, integer(py, b, is_signed)?));
    let make = || {
        let (zeros, ones) = pair(&bits, false)?;
        let class = py.import("ascribe._records")?.getattr("Range")?;
        class.call1((width, pair(&signed, true)?, pair(&unsigned, false)?, zeros, ones))
    };
    Some(make())
}

/// Of any width.
fn integer<'py>(py: Python<'py>, int: &Int, is_signed: bool) -> Object<'py> {
    let bytes: Vec<u8> = int.words().iter().flat_map(|word| word.to_le_bytes()).collect();
    let unsigned = py.get_type::<PyInt>().call_method1("from_bytes", (bytes, "little"))?;
    match is_signed && int.is_negative() {
        true => unsigned.sub(1.into_bound_py_any(py)?.lshift(int.width())?),
        false => Ok(unsigned),
    }
}
