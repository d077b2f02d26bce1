//! Which loops to peel, so that each of their first rounds has facts of its own.
//!
//! Any choice is sound, since the loop itself stays behind its copies. Each execution of a call is then one of exactly
//! one copy, so what may happen at the call is the join over them.

use ascribe_ir::{Block, Change, Ir, Kind, Peeling, Type, Val};
use hashbrown::HashSet;

use crate::Facts;
use crate::values::potential::values;
use crate::values::range::range;

/// The most rounds of a loop that a counter bounds, and the rounds of any other.
const MAX_ROUNDS: usize = 129;
const GUESSED_ROUNDS: usize = 8;
/// How many instructions the copies of one loop, and of all, may add.
const LOOP_BUDGET: usize = 2_000;
const BUDGET: usize = 6_000;

/// Live natural loops, each after those within it.
pub fn short_loops(facts: &Facts) -> Vec<Peeling> {
    let ir = facts.ir();
    let functions = facts.functions().filter(|_| crate::split::is_small(ir));
    let mut loops: Vec<_> =
        functions.flat_map(|function| ir[function].blocks()).filter_map(|header| natural_loop(facts, header)).collect();
    loops.sort_by_key(Vec::len);
    let (mut chosen, mut left) = (Vec::<(Peeling, usize)>::new(), BUDGET);
    for blocks in loops.into_iter().filter(|blocks| blocks.iter().all(|&block| can_copy(ir, block))) {
        let inner = chosen.iter().filter(|(inner, _)| blocks.contains(&inner.blocks[0])).map(|&(_, added)| added);
        let size: usize = blocks.iter().map(|&block| ir[block].instructions().len()).chain(inner).sum();
        let counts = ir[blocks[0]].instructions().filter_map(|value| count_of(facts, value));
        let mut choices = counts.max().into_iter().chain([GUESSED_ROUNDS]);
        if let Some(rounds) = choices.find(|rounds| rounds * size <= left.min(LOOP_BUDGET)) {
            left -= rounds * size;
            chosen.push((Peeling { blocks, rounds }, rounds * size));
        }
    }
    chosen.into_iter().map(|(peeling, _)| peeling).collect()
}

/// The blocks that lead back to a header which dominates them, if some way back is live and the loop is not too large.
fn natural_loop(facts: &Facts, header: Block) -> Option<Vec<Block>> {
    let ir = facts.ir();
    let ways_back = || ir.predecessors(header).iter().filter(|&&edge| ir.block_dominates(header, ir[edge].from));
    ways_back().find(|&&edge| facts.is_live(ir[edge].at))?;
    let (mut blocks, mut seen) = (vec![header], HashSet::<_>::from_iter([header]));
    let mut pending: Vec<_> = ways_back().map(|&edge| ir[edge].from).collect();
    while let Some(block) = pending.pop() {
        (blocks.len() < LOOP_BUDGET).then_some(())?;
        if seen.insert(block) {
            blocks.push(block);
            pending.extend(ir.predecessors(block).iter().map(|&edge| ir[edge].from));
        }
    }
    Some(blocks)
}

fn can_copy(ir: &Ir, block: Block) -> bool {
    let is_plain = |value: Val| {
        ir.may_change_instruction(value, Change::COPY)
            && !matches!(ir[value].kind, Kind::Opaque | Kind::IndirectBranch)
            && !matches!(ir[value].ty, Type::Special(_))
    };
    !ir[block].address_taken && ir[block].instructions().all(is_plain)
}

/// How many values a phi takes that is computed anew for each round, if they are few.
fn count_of(facts: &Facts, phi: Val) -> Option<usize> {
    let ir = facts.ir();
    let is_computed = |input| matches!(ir[ir.original(input)].kind, Kind::Compute(_));
    ir.incoming(phi).find(|&(input, edge)| ir.is_retreating(edge) && is_computed(input) && ir[phi].ty.is_int())?;
    let in_set = facts.cells::<values>()[phi].members().map(<[_]>::len);
    in_set
        .or_else(|| Some(facts.cells::<range>()[phi].enumerate(MAX_ROUNDS)?.len()))
        .filter(|&count| count <= MAX_ROUNDS)
}
