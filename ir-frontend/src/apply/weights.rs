//! Keeps branch weights true when edges go or are led elsewhere.

use ascribe_arith::Int;
use hashbrown::HashMap;

use super::Editor;
use crate::llvm::codes::metadata_kind;
use crate::llvm::{self, Metadata, Value};
use crate::{Block, Edge, Threading, Way};

/// How many blocks without weights a count is traced back through.
const MAX_TRACED: u32 = 4;

/// A `!prof` node: its strings, then one number for each successor.
struct Weights {
    heading: Vec<Metadata>,
    numbers: Vec<u64>,
}

impl Weights {
    /// A second string says that a hint made them, so they hold for any run and count none.
    fn is_measured(&self) -> bool {
        self.heading.len() == 1
    }
}

impl Editor<'_> {
    fn weights(&self, instruction: Value) -> Option<Weights> {
        let node = llvm::metadata(instruction, llvm::metadata_id(self.context, "prof"))?;
        let is_text = |&part: &Value| llvm::metadata_kind(llvm::value_as_metadata(part)) == metadata_kind::MD_STRING;
        let (heading, numbers): (Vec<_>, Vec<_>) = llvm::operands(node).partition(is_text);
        let first = *heading.first()?;
        let is_branch = llvm::bytes(|len| llvm::metadata_text(first, len)) == b"branch_weights";
        let numbers = numbers.into_iter().filter(|_| is_branch).map(llvm::int_value).collect();
        Some(Weights { heading: heading.into_iter().map(llvm::value_as_metadata).collect(), numbers })
    }

    fn set_weights(&self, instruction: Value, weights: Option<Weights>) {
        let node = weights.map(|Weights { heading: mut parts, numbers }| {
            parts.extend(numbers.into_iter().map(|number| llvm::value_as_metadata(self.int(Int::new(32, number)))));
            llvm::metadata_as_value(self.context, llvm::metadata_node(self.context, parts.as_ptr(), parts.len()))
        });
        llvm::set_metadata(instruction, llvm::metadata_id(self.context, "prof"), node);
    }

    /// Gives a new switch the weights of those successors of the old that it keeps.
    pub(super) fn keep_weights(&self, old: Value, new: Value, kept: &[u32]) {
        let pick = |all: Weights| {
            let numbers: Option<_> = kept.iter().map(|&position| all.numbers.get(position as usize).copied()).collect();
            Some(Weights { numbers: numbers?, ..all })
        };
        self.set_weights(new, self.weights(old).and_then(pick));
    }

    /// Takes the runs that detours will lead round a block out of its counts, or drops counts that cannot be split.
    pub(super) fn correct_weights(&self, plan: &Threading, copied: &[Block]) {
        let ir = self.ir;
        let mut instructions = copied.iter().flat_map(|&block| ir[block].instructions());
        if !instructions.any(|value| self.weights(self.handle(value)).is_some_and(|weights| weights.is_measured())) {
            return;
        }
        let (mut by_detour, mut diverted) = (Vec::<Option<u64>>::new(), HashMap::<Block, Vec<_>>::new());
        for detour in &plan.detours {
            let count = |way: &Way| match *way {
                Way::Edge(edge) => self.count(edge, MAX_TRACED),
                Way::Detour(earlier) => by_detour[earlier],
            };
            let runs = detour.ways.iter().map(count).sum();
            by_detour.push(runs);
            diverted.entry(ir[detour.onward].from).or_default().push((ir[detour.onward].to, runs));
        }
        let mut corrected = Vec::new();
        for &block in copied {
            for value in ir[block].instructions() {
                let Some(old) = self.weights(self.handle(value)).filter(Weights::is_measured) else { continue };
                let is_branch = value == ir[block].terminator();
                corrected.push((value, is_branch.then(|| self.without(block, old, &diverted[&block])).flatten()));
            }
        }
        corrected.into_iter().for_each(|(value, weights)| self.set_weights(self.handle(value), weights));
    }

    fn without(&self, block: Block, mut weights: Weights, diverted: &[(Block, Option<u64>)]) -> Option<Weights> {
        // Weights may be scaled. They are on one scale with those before if as many runs leave as enter.
        if self.entries(block, MAX_TRACED)? != weights.numbers.iter().sum::<u64>() {
            return None;
        }
        let targets: Vec<_> = llvm::targets(self.handle(self.ir[block].terminator())).collect();
        for &(to, runs) in diverted {
            let mut ways = weights.numbers.iter_mut().zip(&targets).filter(|way| *way.1 == self.handles.block(to));
            let (Some((number, _)), None) = (ways.next(), ways.next()) else { return None };
            *number = number.checked_sub(runs?)?;
        }
        weights.numbers.iter().any(|&number| number > 0).then_some(weights)
    }

    /// How often an edge was taken.
    fn count(&self, edge: Edge, depth: u32) -> Option<u64> {
        let (from, to) = (self.ir[edge].from, self.handles.block(self.ir[edge].to));
        if self.ir[from].edges().len() == 1 {
            return self.entries(from, depth.checked_sub(1)?);
        }
        let terminator = self.handle(self.ir[from].terminator());
        let weights = self.weights(terminator).filter(Weights::is_measured)?;
        Some(llvm::targets(terminator).zip(weights.numbers).filter(|way| way.0 == to).map(|way| way.1).sum())
    }

    fn entries(&self, block: Block, depth: u32) -> Option<u64> {
        let edges = Some(self.ir.predecessors(block)).filter(|edges| !edges.is_empty())?;
        edges.iter().map(|&edge| self.count(edge, depth)).sum()
    }
}
