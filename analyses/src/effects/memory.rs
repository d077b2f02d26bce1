//! `memory`: which kinds of location a function may read or write.

use ascribe_framework::{Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{
    Access, Attribute, Call, Constant, Func, Ir, Memory, MemoryClaim, Ordering, Point, Position, Probe, ReadWrite,
    Site, Val, ValueFlags,
};

use crate::flow::{resolved, target, unwritten};
use crate::liveness::live;
use crate::pointers::readonly::{access, by_callee};
use crate::pointers::takes_only_plain_pointers;
use crate::pointers::uses::{derived, root};
use crate::undefined_behavior::may_behave;
use crate::values::potential::values;
use crate::{AbstractAttribute, Checks, Edits, Facts, Options};

/// What a pointer that is no argument may reach.
const GLOBAL: Memory = Memory::OTHER.union(Memory::ERRNO);
/// What any pointer may reach: one that was loaded may be a copy of an argument.
const REACHABLE: Memory = GLOBAL.union(Memory::ARGUMENT);

rules! {
    /// Deduces `memory`.
    pub struct MemoryEffects;
    given ir: Ir;
    given options: Options;

    /// The accesses that the caller can observe.
    pub lattice memory(Site): Memory;
    /// The locations that a pointer, less its offsets, may be in. None for the function's own frame and for constants.
    lattice location(Val): Memory;

    /// `(call, caller, position, root, at)`: an argument that is, or may hold, a pointer.
    bag passes_pointer(Call, Func, u32, Val, Point);

    passes_pointer(c, f, index, root(ir, x), at) <--
        call(c, f, at), for (index, &x) in (0..).zip(ir.arguments(c)), if ir.holds_pointers(ir[x].ty);

    known location[v] = Memory::empty() <-- alloca(v);
    known location[v] = of_constant(ir, stated) <--
        constant(v), if ir[v].ty.is_pointer(), if let Some(stated) = ir.constant(v);
    /// A variable that is never written becomes a constant.
    known location[ir[symbol].address] = Memory::empty() <-- unwritten(symbol);
    /// It is an argument. If it, or what is made from it, may be replaced by a variable's address, it is that variable
    /// too.
    known location[p] = if set.names_a_variable(ir)
            || options.earlier.is_variable_somewhere(p) { REACHABLE } else { Memory::ARGUMENT } <--
        parameter(_, _, p), if ir[p].ty.is_pointer(), set = values[p];
    /// It is made from another pointer.
    location[to] := *place <-- derived(to, from, at), live[at], place = location[from];

    /// The function's attributes say so.
    known memory[f] = ir[f].declared.memory <-- function(f);
    /// The call's attributes say so.
    known memory[c] = ir[c].declared.memory <-- call(c, _, _);
    cover memory[f] <-- function(f), if ir[f].exact;
    cover memory[c] <-- resolved(c);
    /// The callee does.
    memory[c] = effects <-- target(c, callee, at), live[at], effects = memory[callee];

    /// It loads or stores.
    memory[f] = of_access(*place, ways, how) <-- memory_access(v, f, pointer, ways, how, at),
        behaves = frozen may_behave[v], if behaves, live[at], place = location[root(ir, pointer)];
    /// A call does, other than through its arguments. What it can reach may be a copy of ours.
    memory[f] = *effects & !Memory::ARGUMENT | Memory::ARGUMENT.only((*effects & Memory::OTHER).ways()) <--
        call(c, f, at), live[at], effects = memory[c];
    /// A call does, through this argument.
    memory[f] = through_argument(ir, (c, index), *place, *effects, *inner) <--
        passes_pointer(c, f, index, base, at), live[at],
        effects = memory[c], place = location[base], inner = access[receiver(ir, c, index)];
    /// A `musttail` call does, through the unnamed arguments that it hands on.
    memory[f] = *effects & Memory::ARGUMENT <--
        call(c, f, at), if ir[c].must_tail && ir[f].variadic, live[at], effects = memory[c];
    /// It has a fence.
    memory[f] = Memory::top() <-- fence(_, f, at), live[at];
    /// An instruction that is not modelled may do anything.
    memory[f] = Memory::top() <-- opaque(_, f, at), live[at];
    /// A call clobbers the memory that holds its arguments.
    memory[f] = Memory::ARGUMENT <-- parameter(f, _, p), if ir.declared(p).has(ValueFlags::IN_ARGUMENT_MEMORY);
    /// A `writable` parameter counts as stored to on entry.
    memory[f] = Memory::ARGUMENT.only(ReadWrite::WRITE) <--
        parameter(f, _, p), if ir.declared(p).has(ValueFlags::WRITABLE);
}

fn of_constant(ir: &Ir, stated: &Constant) -> Memory {
    match *stated {
        Constant::Address(symbol, ..) if ir[symbol].constant => Memory::empty(),
        Constant::Undef | Constant::Poison => Memory::empty(),
        _ => GLOBAL,
    }
}

fn of_access(place: Memory, ways: ReadWrite, how: Access) -> Memory {
    let touched = (place & REACHABLE).only(if how.is_plain() { ways } else { ReadWrite::all() });
    match how.ordering {
        // It orders every other access.
        Ordering::Synchronizing => Memory::top(),
        _ if how.volatile => touched | Memory::INACCESSIBLE,
        _ => touched,
    }
}

/// What a call does to the place that an argument points to, given what its callee does in all and to the parameter.
fn through_argument(ir: &Ir, (call, index): (Call, u32), place: Memory, effects: Memory, inner: ReadWrite) -> Memory {
    (place & REACHABLE).only(by_callee(ir, call, index, (effects & Memory::ARGUMENT).ways() & inner))
}

fn receiver(ir: &Ir, call: Call, position: u32) -> Val {
    ir[call].callee.and_then(|callee| ir[callee].parameters().nth(position as usize)).unwrap_or(Val::outside())
}

impl AbstractAttribute for MemoryEffects {
    const NAME: &'static str = "memory";
    const SUMMARY: &'static str = "the kinds of location that the function reads or writes";
    const IS_SPLIT: bool = false;
    type Shown = memory;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let (ir, memory) = (facts.ir(), facts.cells::<memory>());
        facts.sites().for_each(|site| edits.add(site.into(), Attribute::Memory(memory[site])));
        let unwritten = facts.rows::<unwritten>().iter().filter(|(symbol,)| !ir[*symbol].constant);
        unwritten.for_each(|&(symbol,)| edits.push(ascribe_ir::Edit::MarkConstant(symbol)));
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let (ir, memory) = (facts.ir(), facts.cells::<memory>());
        for function in facts.functions().filter(|&function| takes_only_plain_pointers(ir, function)) {
            let [arguments, others] = [Memory::ARGUMENT, Memory::OTHER].map(|kind| (memory[function] & kind).ways());
            if others != ReadWrite::all() {
                let claim = MemoryClaim::Touches { function, arguments, others };
                checks.add(Position::Function(function), format!("{:?}", memory[function]), vec![Probe::Memory(claim)]);
            }
        }
        for &(symbol,) in facts.rows::<unwritten>().iter().filter(|(symbol,)| !ir[*symbol].constant) {
            checks.add(
                Position::Floating(ir[symbol].address),
                "never written",
                vec![Probe::Memory(MemoryClaim::Unwritten(symbol))],
            );
        }
    }
}
