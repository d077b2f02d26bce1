//! `noundef`: the value has no undefined bit and is not poison.

use std::fmt::{self, Debug};

use ascribe_arith::{Flags, Op, Operation, Predicate};
use ascribe_framework::{CellName, flags_lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Attribute, Condition, Constant, FunctionFlags, Ir, Kind, Offset, Place, Position, Val, ValueFlags};

use crate::execution::{MustExecute, demanded};
use crate::flow::{described, flow, initial, memory_flow};
use crate::liveness::live;
use crate::{AbstractAttribute, Edits, Facts};

bitflags::bitflags! {
    /// The ways in which a value may not be well defined.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct Undefined: u8 {
        /// Some of its bits may be `undef`.
        const UNDEF = 1;
        /// It may be poison.
        const POISON = 2;
    }
}
flags_lattice!(Undefined);

rules! {
    /// Deduces `noundef`.
    pub struct NoUndef;
    given ir: Ir;
    include MustExecute;
    channel on_entry.by_use;

    /// How the value may not be well defined.
    pub lattice undefined(Val): Undefined;
    /// The same for a parameter, given what the function goes on to do with it. That is found after liveness.
    lattice on_entry(Val): Undefined;

    /// `(v)`: an instruction whose result is as well defined as its operands, unless it makes poison.
    bag followed(Val);
    followed(v) <-- instruction(v, _), if is_followed(ir, v);

    /// The parameter is so.
    on_entry[p] := *flaws <-- parameter(_, _, p), flaws = undefined[p];
    /// A use on every path requires it to be well defined.
    on_entry.by_use[p] := if need.of(p).is_some() { Undefined::empty() } else { Undefined::all() } <--
        parameter(_, _, p), need = demanded[p];

    /// It is a constant.
    known undefined[v] = of_constant(stated) <-- constant(v), if let Some(stated) = ir.constant(v);
    /// It is marked `noundef`.
    known undefined[v] = Undefined::empty() <-- annotated(v), if ir.declared(v).has(ValueFlags::NOUNDEF);
    /// It is frozen.
    known undefined[v] = Undefined::empty() <-- freeze(v, _);
    /// It is an `alloca`.
    known undefined[v] = Undefined::empty() <-- alloca(v);

    cover undefined[v] <-- described(v), if ir[v].ty.is_data();
    /// A value flows here.
    undefined[to] = *x & left <--
        flow(to, from, at), let left = ir.condition(to).map_or(Undefined::all(), |known| after(ir, to, known)),
        if !left.is_empty() && !is_defined(ir, from), live[at], x = undefined[from];
    /// Memory starts with this.
    undefined[v] = of_constant(&stated) <-- initial(v, stated);
    /// A load that races with this store gives undef.
    undefined[to] = Undefined::UNDEF <-- memory_flow(to, _, at), if ir[to].kind == Kind::Contents, live[at];
    /// Attributes or metadata make poison of the values that break them.
    undefined[v] = Undefined::POISON <-- annotated(v), if ir.declared(v).may_poison();
    /// An operand is not well defined.
    undefined[v] := *x <--
        followed(v), for &operand in inputs(ir, v), if !is_defined(ir, operand), x = undefined[operand];
    /// What decides this part of a select or of a `with.overflow` is not well defined.
    undefined[part] := *x <-- part_of(part, whole), for &operand in deciding(ir, part, whole), x = undefined[operand];
    /// The operation can make poison.
    undefined[v] := if makes_poison(ir, v) { Undefined::POISON } else { Undefined::empty() } <-- followed(v);
}

fn of_constant(stated: &Constant) -> Undefined {
    match stated {
        Constant::Undef => Undefined::UNDEF,
        Constant::Poison => Undefined::POISON,
        Constant::Unknown => Undefined::all(),
        _ => Undefined::empty(),
    }
}

fn is_defined(ir: &Ir, value: Val) -> bool {
    ir.constant(value).map_or(ir.declared(value).has(ValueFlags::NOUNDEF), |stated| of_constant(stated).is_empty())
}

/// A branch on a comparison rules out poison. Some bits may still be undef, unless the condition fixes them all.
fn after(ir: &Ir, copy: Val, (condition, place): (Condition, Place)) -> Undefined {
    let is_bool = ir[copy].ty == ascribe_ir::Type::Int(1);
    match condition {
        _ if matches!(place, Place::Arm(..)) => Undefined::all(),
        Condition::Accessed { .. } => Undefined::empty(),
        Condition::Compare(Predicate::Eq, _) => Undefined::empty(),
        Condition::Compare(Predicate::Ne, other) if is_bool && ir.constant(other).is_some() => Undefined::empty(),
        _ => Undefined::UNDEF,
    }
}

/// The operands whose flaws a result inherits, besides those that flow into it.
fn inputs(ir: &Ir, value: Val) -> &[Val] {
    match ir[value].kind {
        Kind::Pure { .. } if ir.extracted(value).is_some() => &[],
        Kind::Compute(_) | Kind::ComparePointers(_) | Kind::Offset(_) | Kind::Pure { .. } => ir.operands(value),
        Kind::Select(_) => &ir.operands(value)[..1],
        _ => &[],
    }
}

/// As [`inputs`], for a part.
fn deciding(ir: &Ir, part: Val, whole: Val) -> &[Val] {
    match (ir[part].kind, ir[whole].kind) {
        (Kind::Part(part), _) if part.operation.is_some() => &ir.operands(whole)[..2],
        (_, Kind::Select(_)) => &ir.operands(whole)[..1],
        _ => &[],
    }
}

/// What is computed from a load of unknown memory is as bad as can be, and needs no cell to say so.
fn is_followed(ir: &Ir, value: Val) -> bool {
    let is_hopeless = |&operand: &Val| {
        matches!(ir[operand].kind, Kind::Load(..))
            && !is_defined(ir, operand)
            && !matches!(ir[ir.base(ir.operands(operand)[0]).pointer].kind, Kind::Constant(_))
    };
    matches!(ir[value].kind, Kind::Select(_))
        || !inputs(ir, value).is_empty() && !inputs(ir, value).iter().any(is_hopeless)
}

fn makes_poison(ir: &Ir, value: Val) -> bool {
    match ir[value].kind {
        Kind::Compute(operation) => without_safe_shift(ir, value, operation).may_create_poison(),
        Kind::Offset(step) => step.may_poison && !stays_inside(ir, value, step),
        Kind::Pure { may_poison, .. } => may_poison,
        _ => false,
    }
}

/// A shift by a constant within the width makes poison only by its flags, as an `or` would.
fn without_safe_shift(ir: &Ir, value: Val, operation: Operation) -> Operation {
    let amount = ir.operands(value).get(1).and_then(|&amount| ir.integer(amount));
    let is_safe = amount.is_some_and(|amount| amount.to_u64().is_some_and(|bits| bits < amount.width().into()));
    let is_plain_shift = matches!(operation.op, Op::Shl | Op::LShr | Op::AShr) && operation.flags == Flags::empty();
    if is_safe && is_plain_shift { Operation { op: Op::Or, ..operation } } else { operation }
}

/// Whether a constant offset stays within what is known to be one object.
fn stays_inside(ir: &Ir, value: Val, step: Offset) -> bool {
    let (base, is_simple) = (
        ir.base(value),
        ir.operands(value)[1..].iter().all(|&index| ir.integer(index).is_some_and(|index| !index.is_negative())),
    );
    let size = match (ir[base.pointer].kind, ir.constant(base.pointer)) {
        (Kind::Alloca { size, .. }, _) => size,
        (_, Some(&Constant::Address(symbol, offset, _))) if !ir[symbol].nullable => ir[symbol].size - offset,
        _ => ir.declared(base.pointer).dereferenceable,
    };
    let start = ir.base(ir.operands(value)[0]).offset;
    is_simple && (step.fixed() == Some(0) || start >= Some(0) && base.offset.is_some_and(|end| end as u64 <= size))
}

impl Debug for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["noundef", "not poison", "not undef", "may be undef or poison"][usize::from(self.bits())])
    }
}

impl AbstractAttribute for NoUndef {
    const NAME: &'static str = "noundef";
    const SUMMARY: &'static str = "the value is neither undef nor poison";
    type Shown = undefined;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        // To MemorySanitizer, `noundef` is part of the calling convention.
        if facts.ir().functions().all(|function| !facts.ir()[function].declared.has(FunctionFlags::SANITIZE_MEMORY)) {
            edits.annotate::<undefined>(|flaws| flaws.is_empty().then_some(Attribute::Value(ValueFlags::NOUNDEF)));
            let undefined = facts.cells::<undefined>();
            for (parameter, _) in
                facts.cells::<on_entry>().iter().filter(|&(p, flaws)| flaws.is_empty() && !undefined[p].is_empty())
            {
                edits.add(facts.ir().position(parameter), Attribute::Value(ValueFlags::NOUNDEF));
            }
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let is_parameter = matches!(position, Position::Argument(..));
        let flaws = if is_parameter { facts.at::<on_entry>(position) } else { facts.at::<undefined>(position) };
        flaws?.is_empty().then(|| Self::NAME.to_owned())
    }

    fn cell(ir: &Ir, position: Position) -> Option<CellName> {
        let is_parameter = matches!(position, Position::Argument(..));
        ir.value_at(position).map(if is_parameter { CellName::of::<on_entry> } else { CellName::of::<undefined> })
    }
}
