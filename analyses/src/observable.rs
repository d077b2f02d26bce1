//! Where a running program can look at a value.
//!
//! Poison satisfies every fact but looks like some number at run time. So a value is observed only where it is proven
//! not to be poison, or just before an instruction that would be undefined if it were.

use std::collections::BTreeMap;

use ascribe_framework::Key;
use ascribe_ir::{Ir, Kind, Val, ValueFlags};

use crate::Facts;
use crate::values::noundef::{Undefined, undefined};

/// Just before an instruction, a value is the same as `seen`.
#[derive(Clone, Copy)]
pub(crate) struct Observation {
    pub before: Val,
    pub seen: Val,
}

/// Every scalar in live code, predicate copies too. A function's result is observed at each `ret`, any other once.
pub(crate) fn observations(facts: &Facts) -> BTreeMap<Val, Vec<Observation>> {
    let (ir, undefined) = (facts.ir(), facts.cells::<undefined>());
    let is_not_poison = |value: Val| !undefined[value].contains(Undefined::POISON);
    let mut found = BTreeMap::<Val, Vec<Observation>>::new();
    let mut note = |value: Val, before: Option<Val>| {
        let places = is_followed(ir, value).then(|| found.entry(value).or_default());
        let first = places.filter(|places| places.is_empty()).zip(before);
        first.map(|(places, before)| places.push(Observation { before, seen: value })).is_some()
    };
    for function in facts.functions() {
        let entry = ir.instructions(function).next().and_then(|first| ir.insertion_point(first));
        ir[function].parameters().for_each(|value| _ = note(value, entry.filter(|_| is_not_poison(value))));
    }
    for value in facts.instructions() {
        if !matches!(ir[value].kind, Kind::Call(call) if !facts.is_live(ir[call].after)) {
            note(value, after(ir, value).filter(|_| is_not_poison(value)));
        }
    }
    let mut is_traced = vec![false; ir.values().len()];
    for user in facts.instructions() {
        let before = Some(user).filter(|&user| ir.insertion_point(user) == Some(user));
        // A phi's or a select's copies hold only for the operand that is chosen.
        let always_used = if matches!(ir[user].kind, Kind::Select(_)) { 1 } else { usize::MAX };
        for (position, &operand) in ir.operands(user).iter().enumerate() {
            note(operand, before.filter(|_| position < always_used && is_not_poison(operand)));
        }
        let mut pending = if before.is_some() { must_be_defined(ir, user) } else { Vec::new() };
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_traced[value.index() as usize], true) {
                note(value, before);
                pending.extend(spreads_poison(ir, value));
            }
        }
    }
    for exit in facts.instructions().filter(|&value| ir[value].kind == Kind::Return) {
        let (Some(function), &[seen]) = (ir.function_of(exit), ir.operands(exit)) else { continue };
        let returned = ir[function].returned;
        if ir[function].exact && ir[returned].ty.is_scalar() {
            let is_whole = is_not_poison(returned) || is_not_poison(seen) && !ir.declared(returned).may_poison();
            let is_visible = is_whole && !ir.follows_tail_call(exit);
            found.entry(returned).or_default().extend(is_visible.then_some(Observation { before: exit, seen }));
        }
    }
    found
}

/// Nothing is deduced about an `alloca`, and a `swifterror` pointer may only be loaded, stored and passed.
fn is_followed(ir: &Ir, value: Val) -> bool {
    let original = ir.original(value);
    ir[value].ty.is_scalar()
        && !matches!(ir[original].kind, Kind::Constant(_) | Kind::Alloca { .. })
        && !ir.declared(original).has(ValueFlags::SWIFT_ERROR)
}

/// The first instruction before which a result exists and a check can go.
fn after(ir: &Ir, value: Val) -> Option<Val> {
    let block = &ir[ir[value].block];
    let next = if value == block.terminator() {
        ir[ir[block.edges().next()?].to].instructions().next()?
    } else {
        Val::from_index(value.index() + 1)
    };
    ir.insertion_point(next).filter(|&place| ir.dominates(value, place))
}

/// The operands that make an instruction undefined by being poison.
fn must_be_defined(ir: &Ir, user: Val) -> Vec<Val> {
    let operands = ir.operands(user);
    match ir[user].kind {
        Kind::Branch | Kind::Switch(_) | Kind::Assume(_) => operands.iter().take(1).copied().collect(),
        Kind::Load(access, _) | Kind::Update(access) if access.size > 0 => vec![operands[0]],
        Kind::Store(access) if access.size > 0 => vec![operands[1]],
        Kind::Compute(operation) if operation.op.may_trap() => vec![operands[1]],
        Kind::Return if ir.function_of(user).is_some_and(|f| ir.declared(ir[f].returned).has(ValueFlags::NOUNDEF)) => {
            operands.to_vec()
        }
        Kind::Call(call) => {
            let is_noundef = |&(index, _): &(u32, &Val)| ir.declared_argument(call, index).has(ValueFlags::NOUNDEF);
            let arguments = (0..).zip(ir.arguments(call)).filter(is_noundef).map(|(_, &argument)| argument);
            arguments.chain([ir.called(call)]).collect()
        }
        _ => Vec::new(),
    }
}

/// The values that would make this one poison.
fn spreads_poison(ir: &Ir, value: Val) -> Vec<Val> {
    match ir[value].kind {
        Kind::Compute(_) | Kind::ComparePointers(_) | Kind::Offset(_) | Kind::Identity => ir.operands(value).to_vec(),
        Kind::Select(_) | Kind::Passed(..) => vec![ir.operands(value)[0]],
        Kind::Copy(_) | Kind::Merge(_) => vec![ir.original(value)],
        _ => Vec::new(),
    }
}
