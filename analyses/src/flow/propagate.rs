//! The rules that every lattice of values shares.

use ascribe_arith::{Int, Number, Operation, Predicate};
use ascribe_framework::{Lattice, LatticeRelation, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Constant, Ir, Kind, Type, Val, ValueAttributes};

use crate::Options;
use crate::flow::{described, flow, initial};
use crate::liveness::live;

/// A lattice relation whose cells describe the values that a [`Val`] may have, poison aside. Every method must be
/// monotone, and has a default that is sound.
#[allow(unused_variables, reason = "the defaults ignore what they are told")]
#[diagnostic::on_unimplemented(
    message = "`Propagate` does not know how `{Self}` describes constants",
    label = "add `impl ValueDomain for {Self}`, for a lattice whose key is `Val`"
)]
pub trait ValueDomain: LatticeRelation<Key = Val> {
    /// Which types it is about. By default, integers.
    fn tracks(ty: Type) -> bool {
        ty.is_int()
    }

    /// Whether its cells hold ids of instructions, calls or blocks. Such a lattice gains nothing from `--deep`, whose
    /// copies of functions have ids of their own. By default, whether the name of its type mentions one.
    fn holds_ids() -> bool {
        std::any::type_name::<Self::Value>().contains("ascribe_ir::")
    }

    /// Describes one integer.
    fn of_int(int: &Int) -> Self::Value {
        Self::Value::top()
    }

    /// Describes any constant other than poison. By default, integers go to [`of_int`](Self::of_int).
    fn of_constant(constant: &Constant, ty: Type, ir: &Ir, options: &Options) -> Self::Value {
        if let Constant::Number(Number::Int(int)) = constant { Self::of_int(int) } else { Self::Value::top() }
    }

    /// Describes what attributes or metadata allow a value to be.
    fn of_declared(value: Val, declared: &ValueAttributes, ir: &Ir, options: &Options) -> Self::Value {
        Self::Value::top()
    }

    /// What remains of `value` where it compares so with `other`. By default, equal integers meet. Equal pointers
    /// need not be interchangeable.
    fn assume(value: &Self::Value, predicate: Predicate, other: &Self::Value, ty: Type) -> Self::Value {
        if predicate == Predicate::Eq && ty.is_int() { value.clone().met(other) } else { value.clone() }
    }

    /// What remains of `value` where the operation, on it and perhaps a constant, gives `result` and not poison.
    fn as_operand(
        value: &Self::Value,
        operation: &Operation,
        second: Option<&Int>,
        result: &Self::Value,
    ) -> Self::Value {
        value.clone()
    }

    /// What remains of a pointer after an access that shows its alignment's logarithm, and perhaps that it is not null.
    fn accessed(value: &Self::Value, align: u8, nonnull: bool) -> Self::Value {
        value.clone()
    }
}

rules! {
    /// Carries a [`ValueDomain`] from constants through phis, selects, branch conditions, calls, returns and memory,
    /// along live code only. `include Propagate<my_lattice>;` and add the rules for operations.
    pub struct Propagate<L: ValueDomain>;
    given ir: Ir;
    given options: Options;

    /// It is so in every calling context, and after every store that reaches it.
    known L[v] = bound <-- if !L::holds_ids(), for (v, bound) in options.earlier.bounds::<L>();
    /// It is a constant.
    known L[v] = of_constant::<L>(stated, ir[v].ty, ir, options) <--
        constant(v), if L::tracks(ir[v].ty), if let Some(stated) = ir.constant(v);
    /// Its attributes or metadata say so.
    known L[v] = L::of_declared(v, ir.declared(v), ir, options) <-- annotated(v), if L::tracks(ir[v].ty);

    cover L[v] <-- described(v), if L::tracks(ir[v].ty);
    /// A value flows here.
    L[to] = x <--
        flow(to, from, at), if L::tracks(ir[to].ty) && !matches!(ir[to].kind, Kind::Copy(_)), live[at], x = L[from];
    /// Memory starts with this.
    L[v] = of_constant::<L>(&stated, ir[v].ty, ir, options) <-- initial(v, stated), if L::tracks(ir[v].ty);

    /// A comparison holds here.
    L[copy] = L::assume(x, predicate, y, ty) <--
        compared(copy, source, predicate, other), let ty = ir[copy].ty, if L::tracks(ty), x = L[source], y = L[other];
    /// A condition on what is computed from it holds here.
    L[copy] = L::as_operand(x, &operation, ir.operands(user).get(1).and_then(|&second| ir.integer(second)), y) <--
        operand_of(copy, source, user, result), if L::tracks(ir[copy].ty),
        if let Kind::Compute(operation) = ir[user].kind,
        x = L[source], y = L[result];
    /// It has been accessed.
    L[copy] = L::accessed(x, align, nonnull) <--
        accessed(copy, source, align, nonnull), if L::tracks(ir[copy].ty), x = L[source];
}

fn of_constant<L: ValueDomain>(stated: &Constant, ty: Type, ir: &Ir, options: &Options) -> L::Value {
    if *stated == Constant::Poison { L::Value::bottom() } else { L::of_constant(stated, ty, ir, options) }
}

/// Whether a `widen` rule should name a value of this kind. Every cycle of values passes one, and no predicate copy is.
pub fn is_cycle_head(kind: Kind) -> bool {
    match kind {
        Kind::Part(part) => part.closes_cycles,
        _ => matches!(kind, Kind::Phi(_) | Kind::Argument(_) | Kind::Returned | Kind::Contents),
    }
}
