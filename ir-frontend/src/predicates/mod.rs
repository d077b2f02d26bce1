//! Splits values into copies where a condition says more about them, and merges the copies at joins.
//!
//! One walk of the dominator tree renames the operands. A join gets a merge only for a value that is refined on every
//! way in, since otherwise the version from its dominator says as much, and only the newest versions on each way are
//! looked at. So the work is linear in the function.

mod implied;
mod versions;

use ascribe_arith::{Int, Number, Predicate};
use ascribe_framework::Key;
pub use implied::{Implied, implied};
use smallvec::SmallVec;
use versions::{Id, ORIGINAL, Refinement, Versions};

use crate::{Assumption, Block, Edge, Ir, Kind, Place, Val, ValueFlags};

/// How many versions on each way into a join are candidates for a merge.
const MERGE_WINDOW: usize = 32;
/// How many cases of a switch refine one edge exactly.
const EXACT_CASES: usize = 8;

#[derive(Default)]
pub(crate) struct Splitter {
    versions: Versions,
    /// By block, the scope at its end.
    block_scopes: Vec<Id>,
    /// By edge.
    edge_scopes: Vec<Id>,
    /// Each operand of a phi, as its place in the pool, sorted by edge.
    phi_operands: Vec<(Edge, usize)>,
}

impl Splitter {
    /// Takes a function's blocks in the order of the dominator tree.
    pub fn split(&mut self, ir: &mut Ir, blocks: &[Block]) {
        self.versions.reset(ir);
        self.block_scopes.resize(ir.blocks.len(), ORIGINAL);
        self.edge_scopes.resize(ir.edges.len(), ORIGINAL);
        self.phi_operands.clear();
        for &block in blocks {
            for phi in ir[block].instructions().take_while(|&value| matches!(ir[value].kind, Kind::Phi(_))) {
                self.phi_operands.extend(ir.incoming(phi).map(|(_, edge)| edge).zip(ir[phi].operands.range()));
            }
        }
        self.phi_operands.sort_unstable();
        for &block in blocks {
            self.enter(ir, block);
            ir[block].instructions().for_each(|value| self.instruction(ir, value));
            self.block_scopes[block.index() as usize] = self.versions.scope;
            self.leave(ir, block);
        }
    }

    fn enter(&mut self, ir: &Ir, block: Block) {
        let Some(dominator) = ir[block].dominator else { return };
        let base = self.block_scopes[dominator.index() as usize];
        self.versions.leave_to(base);
        // What comes round a loop refines the version that enters it, so it adds nothing.
        let ways = ir.predecessors(block).iter().filter(|&&edge| !ir.block_dominates(block, ir[edge].from));
        let ways: SmallVec<[_; 4]> = ways.map(|&edge| (self.edge_scopes[edge.index() as usize], edge)).collect();
        match ways[..] {
            [(scope, _)] => self.versions.reenter(scope),
            _ if ways.iter().all(|&(scope, edge)| scope > base && !ir.is_retreating(edge)) => {
                self.merge(block, base, &ways)
            }
            _ => {}
        }
    }

    fn merge(&mut self, block: Block, base: Id, ways: &[(Id, Edge)]) {
        let versions = &self.versions;
        let newest = |scope: Id| {
            let chain = std::iter::successors(Some(scope), move |&id| {
                Some(versions.get(id).outer).filter(|&outer| outer > base)
            });
            chain.take(MERGE_WINDOW).map(|id| (versions.get(id).original, id))
        };
        let mut candidates: SmallVec<[Val; 8]> = newest(ways[0].0).map(|(original, _)| original).collect();
        candidates.sort_unstable();
        candidates.dedup();
        let inputs = |original| {
            ways.iter().map(move |&(scope, edge)| Some((newest(scope).find(|found| found.0 == original)?.1, edge)))
        };
        candidates.retain(|original| inputs(*original).skip(1).all(|input| input.is_some()));
        let merges: SmallVec<[_; 4]> =
            candidates.into_iter().map(|original| (original, inputs(original).flatten().collect())).collect();
        for (original, inputs) in merges {
            self.versions.add(original, Refinement::Merge(inputs), Place::Block(block), block);
        }
    }

    fn instruction(&mut self, ir: &mut Ir, value: Val) {
        let (kind, slots) = (ir[value].kind, ir[value].operands.range());
        match kind {
            Kind::Phi(_) => return,
            Kind::Select(_) => return self.select(ir, value),
            _ => slots.for_each(|slot| self.rename(ir, slot)),
        }
        match kind {
            Kind::Load(access, _) | Kind::Update(access) if !access.volatile && access.size > 0 => {
                self.access(ir, value, 0, access.align, true)
            }
            Kind::Store(access) if !access.volatile && access.size > 0 => self.access(ir, value, 1, access.align, true),
            Kind::Assume(assumption) => {
                self.assume(ir, ir.operands(value)[0], Implied::truth(true), Place::After(value), ir[value].block);
                match assumption {
                    Some(Assumption::NonNull) => self.access(ir, value, 1, 0, true),
                    Some(Assumption::Aligned(align)) => self.access(ir, value, 1, align, false),
                    None => {}
                }
            }
            Kind::Call(call) => (0..ir.arguments(call).len()).for_each(|position| {
                let declared = ir.declared_argument(call, position as u32);
                let nonnull = declared.has(ValueFlags::NONNULL)
                    || declared.dereferenceable > 0
                        && ir[call]
                            .callee
                            .is_none_or(|callee| ir.null_is_invalid(ir.arguments(call)[position], callee));
                if declared.has(ValueFlags::NOUNDEF)
                    && !declared.flags.intersects(ValueFlags::ABI_MEMORY)
                    && (nonnull || declared.align > 0)
                {
                    self.access(ir, value, position, declared.align, nonnull);
                }
            }),
            _ => {}
        }
    }

    #[inline]
    fn rename(&mut self, ir: &mut Ir, mut slot: usize) {
        if let Kind::Passed(..) = ir[ir.operands[slot]].kind {
            slot = ir[ir.operands[slot]].operands.start as usize;
        }
        ir.operands[slot] = self.versions.resolve(ir, ir.operands[slot]);
    }

    fn select(&mut self, ir: &mut Ir, select: Val) {
        let (first, scope) = (ir[select].operands.start as usize, self.versions.scope);
        for (slot, truth) in [(first + 1, true), (first + 2, false)] {
            if ir.constant(ir.operands[slot]).is_none() {
                self.assume(ir, ir.operands[first], Implied::truth(truth), Place::Arm(select, truth), ir[select].block);
                self.rename(ir, slot);
                self.versions.leave_to(scope);
            }
        }
        self.rename(ir, first);
    }

    /// Notes what an instruction that did not misbehave shows about the pointer that its operand is derived from.
    fn access(&mut self, ir: &Ir, instruction: Val, position: usize, align: u8, nonnull: bool) {
        let (pointer, block) = (ir.operands(instruction)[position], ir[instruction].block);
        let base = ir.base(pointer);
        if !ir[pointer].ty.is_pointer() || matches!(ir[base.pointer].kind, Kind::Constant(_) | Kind::Alloca { .. }) {
            return;
        }
        let nonnull =
            nonnull && (base.in_bounds || base.offset == Some(0)) && ir.null_is_invalid(pointer, ir[block].function);
        let align = base.offset.map_or(0, |offset| align.min(offset.trailing_zeros() as u8));
        let shown = self.versions.shown(self.versions.current(base.pointer));
        if shown.align <= align || nonnull && !shown.nonnull {
            self.versions.add(base.pointer, Refinement::Accessed { align, nonnull }, Place::After(instruction), block);
        }
    }

    fn assume(&mut self, ir: &Ir, value: Val, fact: Implied, place: Place, block: Block) {
        let scope = self.versions.scope;
        for (subject, fact) in implied(ir, value, fact) {
            let refinement = match fact {
                Implied::Constant(predicate, other) => Refinement::Constant(predicate, Number::Int(other)),
                Implied::Compare(predicate, other) => {
                    Refinement::Compare(predicate, other, self.versions.as_of(other, scope))
                }
                Implied::OperandOf(result) => Refinement::OperandOf(result, self.versions.current(result)),
            };
            self.versions.add(subject, refinement, place, block);
        }
    }

    /// Refines along each edge out of a block, for the phis at its end and for the blocks to come.
    fn leave(&mut self, ir: &mut Ir, block: Block) {
        let (terminator, scope) = (ir[block].terminator(), self.versions.scope);
        let mut by_edge: Vec<_> = ir.cases(terminator).iter().map(|(value, edge)| (*edge, value.clone())).collect();
        by_edge.sort();
        for (position, edge) in ir[block].edges().enumerate() {
            match ir[terminator].kind {
                Kind::Branch if ir[block].edges().len() == 2 => {
                    self.assume(
                        ir,
                        ir.operands(terminator)[0],
                        Implied::truth(position == 0),
                        Place::Edge(edge),
                        block,
                    );
                }
                Kind::Switch(_) if position == 0 => {
                    for (value, _) in ir.cases(terminator).iter().filter(|case| case.1 != edge).take(EXACT_CASES) {
                        let fact = Implied::Constant(Predicate::Ne, value.clone());
                        self.assume(ir, ir.operands(terminator)[0], fact, Place::Edge(edge), block);
                    }
                }
                Kind::Switch(_) => {
                    self.cases(ir, ir.original(ir.operands(terminator)[0]), edge, with_edge(&by_edge, edge))
                }
                _ => {}
            }
            for position in 0..with_edge(&self.phi_operands, edge).len() {
                self.rename(ir, with_edge(&self.phi_operands, edge)[position].1);
            }
            self.edge_scopes[edge.index() as usize] = self.versions.scope;
            self.versions.leave_to(scope);
        }
    }

    fn cases(&mut self, ir: &Ir, switched: Val, edge: Edge, cases: &[(Edge, Int)]) {
        let (place, block) = (Place::Edge(edge), ir[edge].from);
        let (least, greatest) = (cases[0].1.clone(), cases[cases.len() - 1].1.clone());
        if cases.len() == 1 {
            return self.assume(ir, switched, Implied::Constant(Predicate::Eq, least), place, block);
        }
        self.assume(ir, switched, Implied::Constant(Predicate::Uge, least), place, block);
        self.assume(ir, switched, Implied::Constant(Predicate::Ule, greatest), place, block);
        if cases.len() <= EXACT_CASES && ir.constant(switched).is_none() {
            let equals = |(_, value): &(Edge, Int)| Refinement::Constant(Predicate::Eq, Number::Int(value.clone()));
            let inputs =
                cases.iter().map(|case| (self.versions.make(switched, equals(case), place, block), edge)).collect();
            self.versions.add(switched, Refinement::Merge(inputs), place, ir[edge].to);
        }
    }
}

/// The entries for one edge in a list that is sorted by edge.
fn with_edge<T>(sorted: &[(Edge, T)], edge: Edge) -> &[(Edge, T)] {
    let rest = &sorted[sorted.partition_point(|entry| entry.0 < edge)..];
    &rest[..rest.partition_point(|entry| entry.0 == edge)]
}
