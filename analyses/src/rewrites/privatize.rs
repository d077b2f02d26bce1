//! `privatize`: callers load the fields of a pointer parameter, and pass those in its place.

use std::collections::BTreeMap;

use ascribe_framework::{Cells, Key, rules};
use ascribe_ir::facts::direct_call;
use ascribe_ir::{
    Access, Attribute, Call, Change, Edit, Field, Fields, Func, Ir, Kind, Memory, Position, ReadWrite, Type, Val,
    ValueFlags,
};

use super::signatures::retypable;
use crate::effects::memory::memory;
use crate::effects::nosync::may_sync;
use crate::execution::needed;
use crate::liveness::live;
use crate::pointers::align::alignment;
use crate::pointers::dereferenceable::extent;
use crate::pointers::noalias::shared;
use crate::pointers::uses::{Use, derived, pointer_use, root};
use crate::values::potential::values;
use crate::{AbstractAttribute, Edits, Facts};

/// Each field costs every caller a load and a register.
const MAX_FIELDS: usize = 4;
/// The callers of a `byval` parameter copy all of it as it is.
const MAX_BYVAL_FIELDS: usize = 8;
/// Each of these calls gets a copy of the callee's loads, and keeps it.
const MAX_LOADING_CALLS: usize = 4;

/// An access at a constant distance from a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Part {
    offset: u32,
    ty: Type,
    access: Access,
    is_store: bool,
}

rules! {
    /// Finds the pointer parameters that are only a way to a few values.
    pub(crate) struct Privatize;
    given ir: Ir;

    /// `(parameter, instruction, part)`: a live use that fields can serve, or with `None` one that they cannot.
    bag parameter_use(Val, Val, Option<Part>);
    /// The parameter's address matters.
    relation addressed(Val);
    relation field_access(Val, Val, Part);
    /// `(parameter, call)`: the call would have to load the fields. From a stack slot they can stay in registers
    /// instead.
    relation loading_call(Val, Call);
    relation has_fields(Func);
    /// The function has a parameter whose fields could change under it.
    relation watched(Func);
    /// Since the function was entered, memory that its caller can reach may have changed.
    lattice after_write(Val): bool;
    /// The parameter has to stay a pointer.
    pub(crate) lattice by_reference(Val): bool;

    parameter_use(p, user, part(ir, p, user, how)) <--
        pointer_use(p, user, how, at), if how != Use::NullTest && ir.can_privatize(p), live[at];
    parameter_use(p, user, None) <-- pointer_use(p, user, Use::NullTest, at), if ir.can_privatize(p), live[at],
        outcome = values[user], if outcome.replacement().is_none();
    addressed(p) <-- parameter_use(p, _, None);
    /// A caller may not be given loads.
    addressed(p) <--
        direct_call(c, f, _), if !ir.may_change_function(ir[c].caller, Change::ACCESSES), for p in ir[f].parameters();
    addressed(p) <-- derived(_, p, at), if ir.can_privatize(p), live[at];
    field_access(p, user, part) <--
        parameter_use(p, user, ?Some(part)), !addressed(p), if let Some(f) = ir.function_of(p), retypable(f);
    has_fields(f) <-- field_access(p, _, _), if let Some(f) = ir.function_of(p);
    loading_call(p, c) <--
        direct_call(c, f, at), has_fields(f), live[at], for (p, &passed) in ir[f].parameters().zip(ir.arguments(c)),
        if ir.can_privatize(p) && !is_byval(ir, p) && !is_on_stack(ir, passed);

    watched(f) <-- field_access(p, _, _), if let Some(f) = ir.function_of(p), shared[p];
    cover after_write[v] <-- watched(f), for v in ir.instructions(f);
    /// It follows a write.
    after_write[next] <--
        watched(f), for v in ir.instructions(f), if writes(ir, v), for next in following(ir, v), live[ir[v].at];
    /// It follows a call that may write, or wait for a thread that does.
    after_write[next] <--
        watched(f), for v in ir.instructions(f), if let Kind::Call(c) = ir[v].kind, for next in following(ir, v),
        live[ir[v].at], effects = memory[c], syncs = may_sync[c],
        if *syncs || (*effects & !Memory::INACCESSIBLE).ways().contains(ReadWrite::WRITE);
    /// Control goes on.
    after_write[next] <-- watched(f), for v in ir.instructions(f), for next in following(ir, v), after_write[v];

    cover by_reference[p] <-- field_access(p, _, _);
    /// A field may not be there to load when the function is called.
    by_reference[p] <-- field_access(p, _, part), known = frozen extent[p],
        if !matches!(known.attribute(), Some(Attribute::Dereferenceable(bytes)) if part.end() <= bytes);
    /// A field may have changed, through another pointer, by the time it is loaded.
    by_reference[p] <-- field_access(p, load, _), shared[p], after_write[load];
}

impl Part {
    fn end(self) -> u64 {
        u64::from(self.offset) + u64::from(self.access.size)
    }
}

/// A store is fine if it only changes the callee's own copy.
fn part(ir: &Ir, parameter: Val, user: Val, how: Use) -> Option<Part> {
    let (Use::Access(_, access), operands) = (how, ir.operands(user)) else { return None };
    let (pointer, ty, is_store) = match ir[user].kind {
        Kind::Load(..) => (operands[0], ir[user].ty, false),
        Kind::Store(_) if is_byval(ir, parameter) => (operands[1], ir[operands[0]].ty, true),
        _ => return None,
    };
    let offset = i32::try_from(ir.base(pointer).offset?).ok()?.try_into().ok()?;
    (ty.is_scalar() && !access.volatile && !access.atomic).then_some(Part { offset, ty, access, is_store })
}

fn is_byval(ir: &Ir, parameter: Val) -> bool {
    ir.declared(parameter).has(ValueFlags::BYVAL)
}

fn is_on_stack(ir: &Ir, pointer: Val) -> bool {
    matches!(ir[root(ir, pointer)].kind, Kind::Alloca { .. })
}

/// Calls aside. An ordered load lets other threads' writes show.
fn writes(ir: &Ir, instruction: Val) -> bool {
    match ir[instruction].kind {
        Kind::Store(access) => !access.is_plain() || !is_on_stack(ir, ir.operands(instruction)[1]),
        Kind::Load(access, _) => !access.is_plain(),
        Kind::Update(_) | Kind::Fence { .. } | Kind::Opaque => true,
        _ => false,
    }
}

/// The instructions that may come straight after one.
fn following(ir: &Ir, instruction: Val) -> impl Iterator<Item = Val> {
    let block = &ir[ir[instruction].block];
    let is_last = instruction == block.terminator();
    let onward = block.edges().take(if is_last { usize::MAX } else { 0 });
    let next = (!is_last).then(|| Val::from_index(instruction.index() + 1));
    onward.filter_map(|edge| ir[ir[edge].to].instructions().next()).chain(next)
}

/// The fields that the accesses of a parameter make, unless they are too many or a store splits one.
fn fields_of(ir: &Ir, aligned: &Cells<alignment>, parameter: Val, accesses: &[(Val, Part)]) -> Option<Fields> {
    let stated = ir.declared(parameter).align;
    let deduced = aligned[parameter].zeros().max(stated);
    // What is deduced about a `byval` pointer is about the copy, not about what callers pass.
    let (limit, base_align) = if is_byval(ir, parameter) { (MAX_BYVAL_FIELDS, stated) } else { (MAX_FIELDS, deduced) };
    let mut found = Vec::<(Part, Field)>::new();
    for &(load, part) in accesses.iter().filter(|(_, part)| !part.is_store) {
        match found.iter().position(|(other, _)| (other.offset, other.ty) == (part.offset, part.ty)) {
            Some(known) => found[known].1.loads.push(load),
            None if found.len() == limit => return None,
            None => {
                let align = base_align.min(part.access.align).min(part.offset.trailing_zeros() as u8).min(31);
                found.push((part, Field { offset: part.offset, align, loads: vec![load] }));
            }
        }
    }
    found.sort_by_key(|(part, _)| part.offset);
    let mut copy_align = None;
    if accesses.iter().any(|(_, part)| part.is_store) {
        // One poison byte makes a whole field poison, so no access may see a part of a field.
        let splits = |part: Part, field: Part| {
            let overlaps = u64::from(part.offset) < field.end() && u64::from(field.offset) < part.end();
            overlaps && (part.offset, part.ty) != (field.offset, field.ty)
        };
        let fits = |&(_, part): &(Val, Part)| {
            part.offset.trailing_zeros() >= part.access.align.into() && !found.iter().any(|field| splits(part, field.0))
        };
        let align = accesses.iter().map(|(_, part)| part.access.align).fold(deduced, u8::max);
        if !accesses.iter().all(fits) || ir[parameter].ty != ir.stack_pointer() || align > 31 {
            return None;
        }
        copy_align = Some(align);
    }
    Some(Fields { fields: found.into_iter().map(|(_, field)| field).collect(), copy_align })
}

impl AbstractAttribute for Privatize {
    const NAME: &'static str = "privatize";
    const SUMMARY: &'static str = "passes the fields of a pointer parameter of an internal function in its place";
    const IS_REWRITE: bool = true;
    type Shown = by_reference;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let (by_reference, needed, aligned) =
            (facts.cells::<by_reference>(), facts.cells::<needed>(), facts.cells::<alignment>());
        let mut loading_calls = BTreeMap::<_, usize>::new();
        facts
            .rows::<loading_call>()
            .iter()
            .for_each(|&(parameter, _)| *loading_calls.entry(parameter).or_default() += 1);
        let is_cheap = |parameter| loading_calls.get(&parameter).is_none_or(|&calls| calls <= MAX_LOADING_CALLS);
        let mut by_parameter = BTreeMap::<_, Vec<_>>::new();
        for &(parameter, user, part) in facts.rows::<field_access>() {
            if !by_reference[parameter] && needed[parameter] && is_cheap(parameter) {
                by_parameter.entry(parameter).or_default().push((user, part));
            }
        }
        for (parameter, mut accesses) in by_parameter {
            accesses.sort_unstable_by_key(|&(user, _)| user);
            if let Some(fields) = fields_of(facts.ir(), &aligned, parameter, &accesses) {
                edits.push(Edit::Privatize(parameter, fields));
            }
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let Position::Argument(..) = position else { return None };
        (!facts.at::<by_reference>(position)?).then(|| "only its fields matter".to_owned())
    }
}
