//! How pointers are used, with offsets and predicate copies looked through.

use ascribe_arith::Predicate;
use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Access, Call, Constant, Ir, Kind, Point, ReadWrite, Val};

use crate::flow::{resolved, target};

/// What an instruction does with a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Use {
    Access(ReadWrite, Access),
    /// A test for equality with null that says no more than whether the root is null.
    NullTest,
    Compare,
    Argument(Call, u32),
    Callee,
    Return,
    /// A lifetime marker or an assumption.
    Marker,
    /// Stored, cast, put in an aggregate or a bundle: anything may happen to it.
    Loose,
}

rules! {
    struct Uses;
    given ir: Ir;

    /// `(root, instruction, use, at)`. Pointers that were loaded are left out: nothing is deduced about their uses.
    pub(crate) bag pointer_use(Val, Val, Use, Point);
    /// `(to, from, at)`: one root is made from another, as a phi is.
    pub(crate) relation derived(Val, Val, Point);
    /// `(to, pointer, at)`: the same, with the pointer as it is written.
    pub(crate) bag joined(Val, Val, Point);

    pointer_use(base, user, how, at) <-- instruction(user, at), if !is_transparent(ir[user].kind),
        for (position, &pointer) in ir.operands(user).iter().enumerate(), if ir[pointer].ty.is_pointer(),
        let base = root(ir, pointer), if !matches!(ir[base].kind, Kind::Load(..)),
        if let Some(how) = classify(ir, user, position);

    joined(to, from, at) <-- ssa_flow(to, from, at), if ir[to].ty.is_pointer() && is_transparent(ir[to].kind);
    /// A chain of offsets too long to look through has a root in its middle.
    joined(base, ir.operands(base)[0], ir[base].at) <-- offset(v, _, _), let base = ir.base(v).pointer,
        if matches!(ir[base].kind, Kind::Offset(_));
    derived(to, root(ir, from), at) <-- joined(to, from, at);
}

rules! {
    struct Passing;
    given ir: Ir;

    /// `(root, call, position, receiver, at)`: a call hands a pointer to a parameter, or to [`Val::outside`].
    pub(crate) bag passes(Val, Call, u32, Val, Point);

    passes(base, c, index, ir[callee].parameters().nth(index as usize).unwrap_or(Val::outside()), at) <--
        pointer_use(base, _, ?Use::Argument(c, index), _), if ir.constant(base).is_none(), target(c, callee, at);
    passes(base, c, index, Val::outside(), at) <--
        pointer_use(base, _, ?Use::Argument(c, index), at), if ir.constant(base).is_none(), !resolved(c);
}

/// The pointer that all offsets and copies lead back to. Every address within a symbol has the symbol's.
#[inline]
pub(crate) fn root(ir: &Ir, pointer: Val) -> Val {
    let base = ir.base(pointer).pointer;
    if let Some(&Constant::Address(symbol, ..)) = ir.constant(base) { ir[symbol].address } else { base }
}

/// Whether the result is an operand, perhaps moved, and is followed as such.
fn is_transparent(kind: Kind) -> bool {
    matches!(kind, Kind::Offset(_) | Kind::Phi(_) | Kind::Select(_) | Kind::Identity)
}

/// `None` for the callee of a direct call, which is no use of its address.
fn classify(ir: &Ir, user: Val, position: usize) -> Option<Use> {
    let operands = ir.operands(user);
    Some(match (ir[user].kind, position) {
        (Kind::Load(access, _), _) => Use::Access(ReadWrite::READ, access),
        (Kind::Store(access), 1) => Use::Access(ReadWrite::WRITE, access),
        (Kind::Update(access), 0) => Use::Access(ReadWrite::all(), access),
        (Kind::ComparePointers(predicate), _) => {
            let (base, other) = (ir.base(operands[position]), ir.constant(operands[1 - position]));
            let keeps_nullness =
                base.offset == Some(0) || base.in_bounds && ir[base.pointer].ty == ascribe_ir::Type::Pointer(0);
            let is_null_test = matches!(predicate, Predicate::Eq | Predicate::Ne) && other == Some(&Constant::Null);
            if is_null_test && keeps_nullness { Use::NullTest } else { Use::Compare }
        }
        (Kind::Call(call), _) if position < ir.arguments(call).len() => Use::Argument(call, position as u32),
        (Kind::Call(call), _) if position + 1 == operands.len() && ir[call].callee.is_some() => return None,
        (Kind::Call(call), _)
            if position + 1 == operands.len() && !ir[call].opaque && ir.constant(operands[position]).is_none() =>
        {
            Use::Callee
        }
        (Kind::Return, _) => Use::Return,
        (Kind::Lifetime { .. } | Kind::Assume(_), _) => Use::Marker,
        _ => Use::Loose,
    })
}
