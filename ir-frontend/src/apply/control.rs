//! Removing edges, blocks and functions.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::Editor;
use crate::llvm::codes::opcode;
use crate::llvm::{self, BasicBlock, UNNAMED, Value};
use crate::{Block, Edit, Func, Val};

/// What happens to the end of one block.
#[derive(Default)]
struct Ending {
    cut: Option<Val>,
    dead: HashSet<BasicBlock>,
}

impl Editor<'_> {
    pub(super) fn change_terminators(&mut self, edits: &[Edit]) {
        let (ir, mut endings) = (self.ir, BTreeMap::<Block, Ending>::new());
        for edit in edits {
            match *edit {
                Edit::Unreachable(value) => {
                    let cut = &mut endings.entry(ir[value].block).or_default().cut;
                    *cut = Some(cut.map_or(value, |earlier| earlier.min(value)));
                }
                Edit::RemoveEdge(edge) => {
                    endings.entry(ir[edge].from).or_default().dead.insert(self.handles.block(ir[edge].to));
                }
                Edit::MoveToStack(call, ref slot) => {
                    for edge in slot.frees.iter().chain([&call]).filter_map(|&call| ir[call].unwind) {
                        endings.entry(ir[edge].from).or_default().dead.insert(self.handles.block(ir[edge].to));
                    }
                }
                Edit::RemoveUnreachableBlocks(function) => self.reshaped.push(function),
                _ => {}
            }
        }
        for (block, Ending { cut, dead }) in endings {
            let terminator = self.handle(ir[block].terminator());
            self.reshaped.push(ir[block].function);
            self.bereft.extend(llvm::targets(terminator));
            match (cut, llvm::opcode(terminator)) {
                (Some(first), _) => self.cut(self.handle(first)),
                (None, opcode::BR | opcode::SWITCH) => self.prune(terminator, &dead),
                (None, opcode::INVOKE) => self.prune_invoke(terminator, &dead),
                _ => {}
            }
        }
    }

    /// The `unreachable` goes last, to take the debug records of what is erased. Records after a block's end are not
    /// valid, and would outlive the block.
    fn cut(&mut self, first: Value) {
        let rest: Vec<_> = std::iter::successors(Some(first), |&earlier| llvm::next_instruction(earlier)).collect();
        self.build_at_end(llvm::parent(first));
        llvm::set_debug_location(llvm::build_unreachable(self.builder), llvm::debug_location(first));
        rest.into_iter().rev().for_each(|instruction| self.erase(instruction));
    }

    pub(super) fn prune(&mut self, terminator: Value, dead: &HashSet<BasicBlock>) {
        let target = |position| llvm::successor(terminator, position);
        let mut kept: Vec<u32> =
            (0..llvm::successor_count(terminator)).filter(|&position| !dead.contains(&target(position))).collect();
        let Some(&last) = kept.last() else { return self.cut(terminator) };
        self.build_before(terminator);
        if kept.iter().all(|&position| target(position) == target(last)) {
            let (jump, in_loop) =
                (llvm::build_br(self.builder, target(last)), llvm::metadata_id(self.context, "llvm.loop"));
            self.copy_metadata(terminator, jump, |kind| kind == in_loop);
            return self.erase(terminator);
        }
        // A default that is never taken gives way to the last case, unless it already tells the backend so.
        if kept[0] != 0 {
            let default = if is_only_unreachable(target(0)) { 0 } else { kept.remove(kept.len() - 1) };
            kept.insert(0, default);
        }
        let switch = llvm::build_switch(self.builder, llvm::nth(terminator, 0), target(kept[0]), kept.len() as u32);
        kept[1..].iter().for_each(|&case| llvm::add_case(switch, llvm::case_value(terminator, case), target(case)));
        let weights = llvm::metadata_id(self.context, "prof");
        self.copy_metadata(terminator, switch, |kind| kind != weights);
        self.keep_weights(terminator, switch, &kept);
        self.erase(terminator);
    }

    fn prune_invoke(&mut self, invoke: Value, dead: &HashSet<BasicBlock>) {
        let (block, normal) = (llvm::parent(invoke), llvm::successor(invoke, 0));
        if dead.contains(&llvm::successor(invoke, 1)) {
            self.build_before(invoke);
            let call = self.build_call_like(invoke, None);
            if dead.contains(&normal) {
                llvm::build_unreachable(self.builder)
            } else {
                llvm::build_br(self.builder, normal)
            };
            self.supersede(invoke, call);
        } else if !is_only_unreachable(normal) {
            let end = llvm::append_block(self.context, llvm::block_parent(block), UNNAMED);
            self.build_at_end(end);
            llvm::build_unreachable(self.builder);
            llvm::set_successor(invoke, 0, end);
        }
    }

    pub(super) fn remove_unreachable_blocks(&mut self) {
        let mut dead = Vec::new();
        for function in std::mem::take(&mut self.reshaped).into_iter().collect::<BTreeSet<_>>() {
            let function = self.handles.function(function);
            let reached = reachable_blocks(function);
            dead.extend(llvm::blocks(function).filter(|block| !reached.contains(block)));
        }
        self.remove_and_repair(&dead);
    }

    /// Removes blocks that no path reaches, and repairs the phis of the bereft blocks, which it returns.
    pub(super) fn remove_and_repair(&mut self, dead: &[BasicBlock]) -> Vec<BasicBlock> {
        let (mut bereft, mut seen) = (std::mem::take(&mut self.bereft), HashSet::<_>::from_iter(dead.iter().copied()));
        bereft.extend(dead.iter().filter_map(|&block| llvm::terminator(block)).flat_map(llvm::targets));
        bereft.retain(|&block| seen.insert(block));
        self.remove_blocks(dead);
        bereft.iter().for_each(|&block| self.repair_phis(block));
        bereft
    }

    /// All instructions go first, since the blocks may jump to each other.
    fn remove_blocks(&mut self, blocks: &[BasicBlock]) {
        blocks.iter().for_each(|&block| self.empty_block(block));
        blocks.iter().copied().for_each(llvm::delete_block);
    }

    pub(super) fn empty_block(&mut self, block: BasicBlock) {
        llvm::first_instruction(block).inspect(|&first| self.cut(first));
    }

    pub(super) fn empty_dead_functions(&mut self, edits: &[Edit]) {
        for function in dead_functions(edits) {
            let function = self.handles.function(function);
            self.remove_blocks(&llvm::blocks(function).collect::<Vec<_>>());
            self.build_at_end(llvm::append_block(self.context, function, UNNAMED));
            llvm::build_unreachable(self.builder);
        }
    }

    pub(super) fn remove_dead_functions(&mut self, edits: &[Edit]) {
        for function in dead_functions(edits).into_iter().map(|function| self.handles.function(function)) {
            if llvm::first_use(function).is_none() && llvm::comdat(function).is_none() {
                llvm::delete_function(function);
            }
        }
    }
}

pub(super) fn reachable_blocks(function: Value) -> HashSet<BasicBlock> {
    let (mut reached, mut pending) = (HashSet::new(), Vec::from_iter(llvm::first_block(function)));
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(llvm::terminator(block).into_iter().flat_map(llvm::targets));
        }
    }
    reached
}

pub(super) fn dead_functions(edits: &[Edit]) -> BTreeSet<Func> {
    edits
        .iter()
        .filter_map(|edit| if let Edit::RemoveFunction(function) = *edit { Some(function) } else { None })
        .collect()
}

fn is_only_unreachable(block: BasicBlock) -> bool {
    llvm::first_instruction(block).is_some_and(|first| llvm::opcode(first) == opcode::UNREACHABLE)
}
