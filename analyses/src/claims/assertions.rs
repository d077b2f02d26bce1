//! Whether an argument is zero.

use ascribe_arith::{Int, Number, Range};
use ascribe_framework::{Lattice, rules};
use ascribe_ir::Ir;

use super::{Outcomes, asserts, outcomes};
use crate::liveness::live;
use crate::pointers::nonnull::{Nullness, nullness};
use crate::values::potential::{Possible, PotentialValues, values};
use crate::values::range::range;

rules! {
    pub(super) struct Assertions;
    given ir: Ir;

    /// It asserts this integer.
    outcomes[v] = of_set(set) & of_range(bounds, width) <-- asserts(v, x, at), if let Some(width) = ir[x].ty.width(),
        live[at], set = values[x], bounds = range[x];
    /// It asserts this float.
    outcomes[v] = of_set(set) <-- asserts(v, x, at), if ir[x].ty.is_float(), live[at], set = values[x];
    /// It asserts this pointer.
    outcomes[v] = Outcomes::new(may.contains(Nullness::NONNULL), may.contains(Nullness::NULL)) <--
        asserts(v, x, at), if ir[x].ty.is_pointer(), live[at], may = nullness[x];
}

/// `undef` may be zero or not.
fn of_set(set: &PotentialValues) -> Outcomes {
    let Some(members) = set.exactly() else { return Outcomes::all() };
    let is_zero = |member: &Possible| match member {
        Possible::Number(Number::Int(int)) => int.is_zero(),
        Possible::Number(Number::Float(float)) => float.to_f64() == 0.0,
        Possible::Null | Possible::Address(_) => unreachable!("pointers go by their nullness"),
    };
    Outcomes::new(!members.iter().all(is_zero), members.iter().any(is_zero))
}

fn of_range(bounds: &Range, width: u16) -> Outcomes {
    let zero = Int::zero(width);
    Outcomes::new(!bounds.is_bottom() && bounds.as_constant().as_ref() != Some(&zero), bounds.contains(&zero))
}
