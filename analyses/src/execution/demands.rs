//! What must hold of a function's arguments on entry, because every path goes on to a use that requires it.
//!
//! This is proved by induction, not assumed: an endless loop, a recursive call and a call that may not return all end
//! a path with nothing shown. And it comes after liveness, or a null test could be folded on the strength of the very
//! access that it guards.
//!
//! That a pointer is defined, aligned or not null never changes, so a later use shows it for the entry too. How much of
//! its object is accessible does: an object can grow in a call, or in another thread that this one waits for.

use std::fmt::{self, Debug};
use std::rc::Rc;

use ascribe_framework::lattice::update;
use ascribe_framework::{Key, Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Assumption, Call, Func, FunctionFlags, Intrinsic, Ir, Kind, Val, ValueAttributes, ValueFlags};
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::mapping::may_map;
use crate::effects::nosync::may_sync;
use crate::effects::nounwind::may_unwind;
use crate::effects::willreturn::may_hang;
use crate::execution::{endless_edge, recursive};
use crate::flow::target;
use crate::liveness::live;

/// What a use requires of a value, on pain of undefined behaviour. Any demand requires it to be well defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Demand {
    pub nonnull: bool,
    pub align: u8,
    pub bytes: u64,
}

impl Demand {
    fn both(self, other: Self) -> Self {
        Self {
            nonnull: self.nonnull | other.nonnull,
            align: self.align.max(other.align),
            bytes: self.bytes.max(other.bytes),
        }
    }

    fn either(self, other: Self) -> Self {
        Self {
            nonnull: self.nonnull & other.nonnull,
            align: self.align.min(other.align),
            bytes: self.bytes.min(other.bytes),
        }
    }
}

/// Demands by argument, in order. Top demands nothing; bottom, where every path is undefined, everything.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Demands(Option<SmallVec<[(Val, Demand); 1]>>);

impl Demands {
    pub fn of(&self, argument: Val) -> Option<Demand> {
        let all = self.0.as_ref()?;
        all.binary_search_by_key(&argument, |entry| entry.0).ok().map(|found| all[found].1)
    }

    fn add(&mut self, argument: Val, demand: Demand) {
        let Some(all) = &mut self.0 else { return };
        match all.binary_search_by_key(&argument, |entry| entry.0) {
            Ok(found) => all[found].1 = all[found].1.both(demand),
            Err(position) => all.insert(position, (argument, demand)),
        }
    }

    /// Passes a demand on a value back to the argument that it is derived from, if there is one.
    fn require(&mut self, ir: &Ir, value: Val, demand: Demand) {
        let base = ir.base(value);
        let (Kind::Argument(_), Some(function)) = (ir[base.pointer].kind, ir.function_of(base.pointer)) else { return };
        let null_is_invalid = ir.null_is_invalid(base.pointer, function);
        let reach = base
            .offset
            .filter(|&offset| demand.bytes > 0 && (base.in_bounds || offset == 0))
            .and_then(|offset| u64::try_from(offset).ok());
        let nonnull = match base.offset {
            Some(0) => demand.nonnull || demand.bytes > 0 && null_is_invalid,
            _ => (demand.nonnull || demand.bytes > 0) && base.in_bounds && null_is_invalid,
        };
        let align = base.offset.map_or(0, |offset| demand.align.min(offset.trailing_zeros() as u8));
        self.add(
            base.pointer,
            Demand { nonnull, align, bytes: reach.map_or(0, |offset| offset.saturating_add(demand.bytes)) },
        );
    }

    fn require_declared(&mut self, ir: &Ir, value: Val, declared: &ValueAttributes) {
        if declared.has(ValueFlags::NOUNDEF) {
            let align = if declared.flags.intersects(ValueFlags::ABI_MEMORY) { 0 } else { declared.align };
            self.require(
                ir,
                value,
                Demand { nonnull: declared.has(ValueFlags::NONNULL), align, bytes: declared.dereferenceable },
            );
        }
    }

    /// The same demands as of an earlier time, when objects may have been smaller.
    fn before_growth(&self, may_grow: bool) -> Self {
        let mut earlier = self.clone();
        earlier.0.iter_mut().flatten().filter(|_| may_grow).for_each(|(_, demand)| demand.bytes = 0);
        earlier
    }

    /// What a callee demands of its parameters, as demands on the caller's arguments.
    fn of_callee(ir: &Ir, call: Call, callee: Func, inner: &Self) -> Self {
        let mut outer = Self(inner.0.as_ref().map(|_| SmallVec::new()));
        for (parameter, &argument) in ir[callee].parameters().zip(ir.arguments(call)) {
            let is_same = !ir.declared(parameter).flags.intersects(ValueFlags::ABI_MEMORY);
            if let Some(demand) = inner.of(parameter).filter(|_| is_same) {
                // To the caller, accessible bytes would mean that the pointer is not null.
                let bytes = if ir.null_is_invalid(parameter, callee) { demand.bytes } else { 0 };
                outer.require(ir, argument, Demand { bytes, ..demand });
            }
        }
        outer
    }
}

impl Lattice for Demands {
    const FINITE_HEIGHT: bool = true;

    fn bottom() -> Self {
        Self(None)
    }

    fn top() -> Self {
        Self(Some(SmallVec::new()))
    }

    fn join(&mut self, other: &Self) -> bool {
        let (Some(ours), Some(_)) = (&self.0, &other.0) else { return self.0.is_none() && update(self, other.clone()) };
        let shared = ours.iter().filter_map(|&(argument, demand)| Some((argument, demand.either(other.of(argument)?))));
        update(self, Self(Some(shared.collect())))
    }

    fn meet(&mut self, other: &Self) -> bool {
        let mut both = Self(other.0.as_ref().and(self.0.clone()));
        other.0.iter().flatten().for_each(|&(argument, demand)| both.add(argument, demand));
        update(self, both)
    }
}

impl Debug for Demands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(all) = &self.0 else { return f.write_str("undefined on every path") };
        if all.is_empty() {
            f.write_str("no use on every path")
        } else {
            f.debug_map().entries(all.iter().map(|(k, v)| (k, v))).finish()
        }
    }
}

rules! {
    pub(crate) struct MustExecute;
    given ir: Ir;

    /// `(start, end, demands)`: instructions that execute together, up to a call, a wait or a terminator.
    bag stretch(Val, Val, Demands);
    /// The call comes back to the next instruction.
    relation comes_back(Call);
    relation reenters(Call);
    /// Objects may be larger after the instruction that ends a stretch.
    relation grows(Val);
    /// `(start, next, may_grow)`: after the stretch comes the one that starts at `next`.
    bag goes_on(Val, Val, bool);
    /// `(start, end, next)`: as `goes_on`.
    bag leads_on(Val, Val, Val);
    /// What every path from an instruction demands.
    pub(crate) lattice ahead(Val): Demands;
    /// What every path from the entry demands of an argument; top for nothing.
    pub(crate) lattice demanded(Val): Demands;

    comes_back(c) <-- call(c, _, _), !may_unwind[c], !may_hang[c];
    /// An invoke that unwinds comes back too, unless the search for a handler ends the program first.
    comes_back(c) <-- call(c, _, _), if ir.catches_all(c), !may_hang[c];
    reenters(c) <-- recursive(f, component), target(c, f, _), recursive(ir[c].caller, component);
    stretch(start, end, local) <--
        calls = all comes_back, let returning = Rc::new(calls.iter().map(|row| row.0).collect::<HashSet<_>>()),
        function(f), if ir[f].exact && ir[f].parameters().len() > 0,
        for (start, end, local) in stretches(ir, f, &returning), live[ir[start].at];

    grows(ir[c].value) <-- comes_back(c), may_map[c];
    grows(ir[c].value) <-- comes_back(c), may_sync[c];
    grows(end) <-- stretch(_, end, _), if waits(ir[end].kind);
    leads_on(start, end, first(ir, ir[edge].to)) <-- stretch(start, end, _), if end == ir[ir[end].block].terminator(),
        for edge in ir[ir[end].block].edges(), live[ir[edge].at];
    leads_on(start, end, following(end)) <-- stretch(start, end, _), if end != ir[ir[end].block].terminator(),
        if let Kind::Call(c) = ir[end].kind, live[ir[c].after];
    leads_on(start, end, following(end)) <-- stretch(start, end, _), if waits(ir[end].kind);
    goes_on(start, next, true) <-- leads_on(start, end, next), grows(end);
    goes_on(start, next, false) <-- leads_on(start, end, next), !grows(end);

    /// The uses up to here.
    known ahead[start] = local <-- stretch(start, _, local);
    /// Reaching `unreachable` is undefined.
    known ahead[start] = Demands::bottom() <-- stretch(start, end, _), if ir[end].kind == Kind::Unreachable;

    cover ahead[start] <--
        stretch(start, end, _), if matches!(ir[end].kind, Kind::Branch | Kind::Switch(_)) || waits(ir[end].kind);
    cover ahead[start] <-- stretch(start, end, _), if let Kind::Call(c) = ir[end].kind, comes_back(c);
    /// The path may go on this way.
    ahead[start] = later.before_growth(may_grow) <-- goes_on(start, next, may_grow), later = ahead[next];
    /// The loop may never end.
    ahead[start] = Demands::top() <-- endless_edge(edge), let from = ir[edge].from,
        if !ir[ir[from].function].declared.has(FunctionFlags::WILLRETURN), stretch(start, ir[from].terminator(), _);

    channel ahead.in_callee;
    /// The callee uses what it is passed.
    ahead.in_callee[start] := Demands::of_callee(ir, c, f, inner) <-- stretch(start, end, _),
        if let Kind::Call(c) = ir[end].kind, if let Some(f) = ir[c].callee.filter(|&f| ir[f].exact), !reenters(c),
        inner = ahead[entry(ir, f)];

    /// Every path from the entry uses it.
    demanded[p] := only(all, p) <-- parameter(f, _, p), if ir[f].exact, all = ahead[entry(ir, f)];
}

fn first(ir: &Ir, block: ascribe_ir::Block) -> Val {
    ir[block].instructions().next().expect("a block has a terminator")
}

fn following(instruction: Val) -> Val {
    Val::from_index(instruction.index() + 1)
}

/// Whether the instruction may order this thread after another, and is certain to be followed by the next.
fn waits(kind: Kind) -> bool {
    match kind {
        Kind::Load(access, _) => !access.is_plain(),
        Kind::Store(access) | Kind::Update(access) => !access.is_plain() && !access.volatile,
        _ => matches!(kind, Kind::Fence { .. }),
    }
}

fn entry(ir: &Ir, function: Func) -> Val {
    ir.instructions(function).next().expect("an exact function has a body")
}

fn only(all: &Demands, argument: Val) -> Demands {
    Demands(all.0.as_ref().map(|_| all.of(argument).map(|demand| (argument, demand)).into_iter().collect()))
}

/// Those that the entry leads to through calls that come back. Nothing beyond can matter.
fn stretches(ir: &Ir, function: Func, returning: &HashSet<Call>) -> Vec<(Val, Val, Demands)> {
    let (mut found, mut seen, mut starts) = (Vec::new(), HashSet::new(), vec![entry(ir, function)]);
    while let Some(start) = starts.pop() {
        let (block, mut end, mut demands) = (&ir[ir[start].block], start, Demands::top());
        while note(ir, function, end, &mut demands) && !waits(ir[end].kind) && end != block.terminator() {
            end = following(end);
        }
        found.push((start, end, demands));
        match ir[end].kind {
            Kind::Call(call) if !returning.contains(&call) => {}
            Kind::Call(_) if end != block.terminator() => starts.push(following(end)),
            kind if waits(kind) => starts.push(following(end)),
            Kind::Call(_) | Kind::Branch | Kind::Switch(_) => {
                starts.extend(
                    block.edges().map(|edge| ir[edge].to).filter(|&to| seen.insert(to)).map(|to| first(ir, to)),
                );
            }
            _ => {}
        }
    }
    found
}

/// Adds what an instruction demands. Returns whether the next one is certain to follow.
fn note(ir: &Ir, function: Func, instruction: Val, demands: &mut Demands) -> bool {
    let (kind, operands) = (ir[instruction].kind, ir.operands(instruction));
    match kind {
        Kind::Load(access, _) | Kind::Store(access) | Kind::Update(access) => {
            let pointer = operands[usize::from(matches!(kind, Kind::Store(_)))];
            if access.size > 0 {
                demands.require(
                    ir,
                    pointer,
                    Demand {
                        nonnull: false,
                        align: access.align,
                        bytes: if access.volatile { 0 } else { access.size.into() },
                    },
                );
            }
            return !access.volatile || matches!(kind, Kind::Load(..));
        }
        Kind::Assume(Some(Assumption::NonNull)) => {
            demands.require(ir, operands[1], Demand { nonnull: true, ..Demand::default() })
        }
        Kind::Assume(Some(Assumption::Aligned(align))) => {
            demands.require(ir, operands[1], Demand { align, ..Demand::default() })
        }
        Kind::Assume(_) => note_assumed(ir, operands[0], demands),
        Kind::Branch | Kind::Switch(_) => {
            operands.iter().for_each(|&condition| demands.require(ir, condition, Demand::default()))
        }
        Kind::Return => {
            operands.iter().for_each(|&result| demands.require_declared(ir, result, ir.declared(ir[function].returned)))
        }
        Kind::Call(call) => note_call(ir, call, demands),
        _ => {}
    }
    !matches!(kind, Kind::Call(_) | Kind::Opaque)
}

fn note_assumed(ir: &Ir, condition: Val, demands: &mut Demands) {
    for (value, fact) in ascribe_ir::implied(ir, condition, ascribe_ir::Implied::truth(true)) {
        // Were it partly undef, it could be null and the assumption broken; it may still be undefined in other bits.
        if let ascribe_ir::Implied::Compare(ascribe_arith::Predicate::Ne, other) = fact
            && ir.constant(other) == Some(&ascribe_ir::Constant::Null)
            && ir.declared(value).has(ValueFlags::NOUNDEF)
        {
            demands.require(ir, value, Demand { nonnull: true, ..Demand::default() });
        }
    }
}

fn note_call(ir: &Ir, call: Call, demands: &mut Demands) {
    let arguments = ir.arguments(call);
    (0..)
        .zip(arguments)
        .for_each(|(position, &argument)| demands.require_declared(ir, argument, ir.declared_argument(call, position)));
    let pointers = match ir[call].callee.and_then(|callee| ir[callee].intrinsic) {
        Some(Intrinsic::MemCopy) => 2,
        Some(Intrinsic::MemSet) => 1,
        _ => {
            let nonnull = ir.null_is_invalid(ir.called(call), ir[call].caller);
            return demands.require(ir, ir.called(call), Demand { nonnull, ..Demand::default() });
        }
    };
    let is_plain = ir.integer(arguments[3]).is_some_and(|volatile| volatile.is_zero());
    if let Some(bytes @ 1..) = ir.integer(arguments[2]).and_then(|length| length.to_u64()).filter(|_| is_plain) {
        for position in 0..pointers {
            demands.require(
                ir,
                arguments[position as usize],
                Demand { nonnull: false, align: ir.declared_argument(call, position).align, bytes },
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use ascribe_framework::laws::proptest::collection::vec;
    use ascribe_framework::laws::proptest::prelude::{Strategy, any};
    use ascribe_framework::laws::{Violation, check_lattice};

    use super::*;

    #[test]
    fn demands_obey_the_laws() -> Result<(), Violation> {
        check_lattice(vec((0..3_u32, any::<bool>(), 0..3_u8, 0..3_u64), 0..6).prop_map(|uses| {
            let mut demands = Demands::top();
            for (argument, nonnull, align, bytes) in uses {
                demands.add(Val::from_index(argument), Demand { nonnull, align, bytes });
            }
            demands
        }))
    }
}
