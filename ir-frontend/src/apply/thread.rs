//! Threading jumps: copying blocks and sending edges to the copies.
//!
//! A copy first refers to the original values of other blocks. Once the control flow is final, each use is given the
//! version that reaches it.

use std::collections::BTreeMap;

use ascribe_arith::Number;
use hashbrown::HashMap;

use super::Editor;
use super::ssa::{Operands, Versions};
use crate::llvm::{self, BasicBlock, UNNAMED, Value};
use crate::{Block, Detour, Edit, Func, Kind, Replacement, Threading, Val, Way};

/// The new blocks of one function, and how they are entered and left.
struct Routes {
    /// By detour, its block.
    blocks: Vec<BasicBlock>,
    /// By detour, each way in, once for each case of a switch: where it comes from, and what that is a copy of.
    sources: Vec<Vec<(BasicBlock, BasicBlock)>>,
    /// By detour, the later one that it leads into.
    next: Vec<Option<usize>>,
}

/// The inputs of phis, by predecessor.
#[derive(Default)]
struct Inputs(HashMap<Value, HashMap<BasicBlock, Value>>);

impl Inputs {
    /// A phi with more entries than this is indexed.
    const MAX_SCANNED: u32 = 16;

    fn get(&mut self, phi: Value, from: BasicBlock) -> Value {
        let mut entries = llvm::entries(phi).map(|(input, from)| (from, input));
        let input = if llvm::incoming_count(phi) <= Self::MAX_SCANNED {
            entries.find_map(|(own, input)| (own == from).then_some(input))
        } else {
            self.0.entry(phi).or_insert_with(|| entries.collect()).get(&from).copied()
        };
        input.expect("a phi has an entry for each predecessor")
    }
}

impl Editor<'_> {
    pub(super) fn thread_jumps(&mut self, edits: &[Edit]) {
        for edit in edits {
            if let Edit::Thread(function, ref plan) = *edit {
                self.thread(function, plan);
            }
        }
    }

    fn thread(&mut self, function: Func, plan: &Threading) {
        let ir = self.ir;
        let mut copied: Vec<_> = plan.detours.iter().map(|detour| ir[detour.onward].from).collect();
        copied.sort_unstable();
        copied.dedup();
        self.correct_weights(plan, &copied);
        let settled = || plan.settled.iter().map(|&edge| ir[edge].from);
        copied.iter().copied().chain(settled()).for_each(|block| self.doom_feeders(block));
        for &edge in &plan.settled {
            let terminator = self.handle(ir[ir[edge].from].terminator());
            let kept = self.handles.block(ir[edge].to);
            self.bereft.extend(llvm::targets(terminator));
            self.prune(terminator, &llvm::targets(terminator).filter(|&target| target != kept).collect());
        }

        let (routes, mut inputs, mut versions) = (self.reroute(plan), Inputs::default(), BTreeMap::new());
        for (index, detour) in plan.detours.iter().enumerate() {
            let copies = self.fill(detour, &routes, index, &mut inputs);
            for (value, copy) in ir[ir[detour.onward].from].instructions().zip(copies) {
                versions.entry(value).or_insert_with(Versions::new).push((routes.blocks[index], copy));
            }
        }
        let reached = super::control::reachable_blocks(self.handles.function(function));
        let (mut operands, mut changed) = (Operands::default(), Vec::new());
        for (value, versions) in versions {
            self.repair_uses(self.handle(value), versions, &reached, &mut operands, &mut changed);
        }

        self.bereft.extend(copied.iter().map(|&block| self.handles.block(block)));
        self.bereft.extend(routes.blocks.iter().chain(&changed));
        let dead = llvm::blocks(self.handles.function(function)).filter(|block| !reached.contains(block));
        let joins = self.remove_and_repair(&dead.collect::<Vec<_>>());
        self.remove_trivial_phis(&joins);
        self.erase_unused();

        // A jump back keeps its block, which may be the latch that carries the loop's metadata.
        let originals = plan.settled.iter().map(|&edge| (edge, self.handles.block(ir[edge].from)));
        let jumps = plan.detours.iter().map(|detour| detour.onward).zip(routes.blocks).chain(originals);
        let mut jumps: Vec<_> =
            jumps.filter(|&(edge, block)| reached.contains(&block) && !ir.is_retreating(edge)).collect();
        jumps.sort_by_key(|&(edge, _)| ir[ir[edge].to].order);
        self.bypass_empty_blocks(jumps.into_iter().map(|(_, block)| block));
    }

    /// Dooms what may be left without a use when a block loses its branch or some of its ways in.
    fn doom_feeders(&mut self, block: Block) {
        let ir = self.ir;
        let mut pending: Vec<Val> = ir[block].instructions().collect();
        pending.extend(ir.operands(ir[block].terminator()));
        while let Some(value) = pending.pop().map(|value| ir.original(value)) {
            let is_phi = matches!(ir[value].kind, Kind::Phi(_));
            let is_new = ir.is_erasable(value) && self.doom(self.handle(value));
            if is_new && !is_phi {
                pending.extend(ir.operands(value));
            }
        }
        let phis = ir[block].instructions().take_while(|&value| matches!(ir[value].kind, Kind::Phi(_)));
        for input in phis.flat_map(|phi| ir.operands(phi)).map(|&input| ir.original(input)) {
            if ir.is_erasable(input) {
                self.doom(self.handle(input));
            }
        }
    }

    /// Makes an empty block for each detour, and sends the edges of the function there.
    fn reroute(&self, plan: &Threading) -> Routes {
        let (ir, count) = (self.ir, plan.detours.len());
        let mut routes = Routes { blocks: Vec::new(), sources: vec![Vec::new(); count], next: vec![None; count] };
        let (mut redirected, mut sources) = (HashMap::new(), Vec::new());
        for (index, detour) in plan.detours.iter().enumerate() {
            let original = self.handles.block(ir[detour.onward].from);
            routes.blocks.push(llvm::insert_block(self.context, original, UNNAMED));
            name_after(llvm::block_as_value(routes.blocks[index]), llvm::block_as_value(original));
            for &way in &detour.ways {
                let from = ir[plan.edge(way)].from;
                if let Way::Detour(earlier) = way {
                    routes.next[earlier] = Some(index);
                    routes.sources[index].push((routes.blocks[earlier], self.handles.block(from)));
                } else {
                    redirected.insert((from, original), index);
                    sources.push(from);
                }
            }
        }
        // Each terminator is scanned once, however many of its edges move.
        sources.sort_unstable();
        sources.dedup();
        for source in sources {
            let from = self.handles.block(source);
            let terminator = llvm::terminator(from).expect("a block is complete");
            for position in 0..llvm::successor_count(terminator) {
                if let Some(&index) = redirected.get(&(source, llvm::successor(terminator, position))) {
                    llvm::set_successor(terminator, position, routes.blocks[index]);
                    routes.sources[index].push((from, from));
                }
            }
        }
        routes
    }

    /// Copies a block into its detour. Returns what stands there for each instruction but the terminator.
    fn fill(&mut self, detour: &Detour, routes: &Routes, index: usize, inputs: &mut Inputs) -> Vec<Value> {
        let (ir, block) = (self.ir, routes.blocks[index]);
        let (original, target) = (self.handles.block(ir[detour.onward].from), self.handles.block(ir[detour.onward].to));
        let (mut copies, mut in_order) = (HashMap::new(), Vec::new());
        let mut instructions = ir[ir[detour.onward].from].instructions();
        instructions.next_back();
        self.build_at_end(block);
        for value in instructions {
            let old = self.handle(value);
            self.copy_debug_records(old, block, &copies);
            let copy = if let Some((_, constant)) = detour.known.iter().find(|known| known.0 == value) {
                self.materialize(&Replacement::Number(Number::Int(constant.clone())), llvm::type_of(old))
            } else if let Kind::Phi(_) = ir[value].kind {
                let phi = llvm::build_phi(self.builder, llvm::type_of(old), UNNAMED);
                routes.sources[index]
                    .iter()
                    .for_each(|&(from, like)| llvm::add_entry(phi, inputs.get(old, like), from));
                phi
            } else {
                self.build_copy(old, |_, operand| copies.get(&operand).copied().unwrap_or(operand))
            };
            if llvm::is_instruction(copy) {
                name_after(copy, old);
                if ir.is_erasable(value) {
                    self.doom(copy);
                }
            }
            copies.insert(old, copy);
            in_order.push(copy);
        }

        let terminator = llvm::terminator(original).expect("a block is complete");
        self.copy_debug_records(terminator, block, &copies);
        let jump = llvm::build_br(self.builder, routes.next[index].map_or(target, |next| routes.blocks[next]));
        let in_loop = ir.is_retreating(detour.onward).then(|| llvm::metadata_id(self.context, "llvm.loop"));
        self.copy_details(terminator, jump, |kind| Some(kind) == in_loop);
        if routes.next[index].is_none() {
            llvm::phis(target).for_each(|phi| llvm::add_entry(phi, inputs.get(phi, original), block));
        }
        in_order
    }
}

/// Names a copy after its original, if that has a name.
fn name_after(copy: Value, original: Value) {
    let name = llvm::name(original);
    if !name.is_empty() {
        llvm::set_name(copy, &[&name[..], b".thread"].concat());
    }
}
