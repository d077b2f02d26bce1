//! Lowers bodies in batches, so that a second thread can make the predicate copies of one while LLVM is asked about
//! the next.
//!
//! Each batch is lowered into the same few rows after the heads, which stay in the cache, and is then moved to its
//! place in the result. Copies take ids of values, operands and edge lists, so those are renumbered on the way. Blocks,
//! edges, points and calls have their final ids from the start.

use std::sync::mpsc::channel;

use ascribe_arith::Int;
use ascribe_framework::Key;
use hashbrown::HashMap;
use rayon::ThreadPool;

use super::{BATCH, Lowering};
use crate::predicates::Splitter;
use crate::{
    BasicBlock, Block, CallSite, Constant, ControlEdge, Edge, Ir, Kind, Place, Pooled, Span, Val, Value,
    ValueAttributes, llvm,
};

/// What some bodies have added to the tables.
struct Batch {
    /// For each body, its reachable blocks in the order of the dominator tree.
    bodies: Vec<Vec<Block>>,
    values: Vec<Value>,
    /// `(value, constant, identity)`: each use of LLVM's constant with this address is the same value.
    constants: Vec<(Val, Constant, usize)>,
    operands: Vec<Val>,
    edge_lists: Vec<Edge>,
    blocks: Vec<BasicBlock>,
    edges: Vec<ControlEdge>,
    points: Vec<Place>,
    calls: Vec<CallSite>,
    cases: Vec<Vec<(Int, Edge)>>,
    attributes: Vec<ValueAttributes>,
}

/// LLVM's objects for the values of all batches, by their position in that sequence.
#[derive(Default)]
struct Loose {
    values: Vec<Option<llvm::Value>>,
    constants: Vec<(llvm::Value, usize)>,
}

impl Lowering {
    /// Lowers every body, with its predicate copies. The result is the same with a pool and without.
    pub(super) fn bodies(&mut self, pool: Option<&ThreadPool>) {
        let (mut assembly, mut loose) = (Assembly::new(&mut self.ir), Loose::default());
        match pool.filter(|pool| pool.current_num_threads() > 1) {
            Some(pool) => pool.in_place_scope(|scope| {
                let (sender, receiver) = channel();
                scope.spawn(|_| receiver.into_iter().for_each(|batch| assembly.add(batch)));
                // Sending fails only if the other thread has panicked, which the scope passes on.
                self.for_each_batch(&mut loose, |batch| _ = sender.send(batch));
            }),
            None => self.for_each_batch(&mut loose, |batch| assembly.add(batch)),
        }

        let Assembly { mut ir, placed, heads, .. } = assembly;
        ir.values[..heads].clone_from_slice(&self.ir.values);
        (ir.functions, ir.symbols) = (std::mem::take(&mut self.ir.functions), std::mem::take(&mut self.ir.symbols));
        self.handles.values.resize(ir.values.len(), None);
        for (handle, &value) in loose.values.into_iter().zip(&placed) {
            self.handles.values[value.index() as usize] = handle;
        }
        self.constants.extend(loose.constants.into_iter().map(|(handle, position)| (handle, placed[position])));
        self.ir = ir;
    }

    fn for_each_batch(&mut self, loose: &mut Loose, mut take: impl FnMut(Batch)) {
        let (heads, mut functions) = (self.end_of_heads(), self.ir.functions());
        while functions.len() > 0 {
            let Ir { blocks, edges, points, calls, cases, attributes, .. } = &self.ir;
            let starts = (blocks.len(), edges.len(), points.len(), calls.len(), cases.len(), attributes.len());
            let mut bodies = Vec::new();
            while let Some(function) = (self.ir.values.len() < heads.values + BATCH).then(|| functions.next()).flatten()
            {
                if llvm::is_declaration(self.handles.function(function)) == 0 {
                    bodies.push(self.body(function));
                }
            }

            let mut constants = Vec::new();
            for &(handle, value) in &self.new_constants {
                let Some(position) = (value.index() as usize).checked_sub(heads.values) else { continue };
                constants.extend(self.ir.constant(value).map(|stated| (value, stated.clone(), handle.0.addr().get())));
                loose.constants.push((handle, loose.values.len() + position));
            }
            self.handles.values.resize(self.ir.values.len(), None);
            loose.values.extend_from_slice(&self.handles.values[heads.values..]);
            let ir = &self.ir;
            take(Batch {
                bodies,
                values: ir.values[heads.values..].to_vec(),
                constants,
                operands: ir.operands.clone(),
                edge_lists: ir.edge_lists.clone(),
                blocks: ir.blocks[starts.0..].to_vec(),
                edges: ir.edges[starts.1..].to_vec(),
                points: ir.points[starts.2..].to_vec(),
                calls: ir.calls[starts.3..].to_vec(),
                cases: ir.cases[starts.4..].to_vec(),
                attributes: ir.attributes[starts.5..].to_vec(),
            });
            self.forget_values(heads);
        }
    }
}

/// The result, while batches come in.
struct Assembly {
    ir: Ir,
    /// How many values the heads have.
    heads: usize,
    /// For the values of all batches in turn, their ids in the result.
    placed: Vec<Val>,
    constants: HashMap<usize, Val>,
    splitter: Splitter,
}

impl Assembly {
    /// Predicate copies need no symbols, whose initializers may be large.
    fn new(heads: &mut Ir) -> Self {
        debug_assert!(heads.operands.is_empty() && heads.edge_lists.is_empty());
        let symbols = std::mem::take(&mut heads.symbols);
        let ir = heads.clone();
        heads.symbols = symbols;
        let (placed, constants, splitter) = Default::default();
        Self { heads: ir.values.len(), ir, placed, constants, splitter }
    }

    fn add(&mut self, batch: Batch) {
        let first = self.placed.len();
        self.place_values(&batch);
        let (ir, heads, placed) = (&mut self.ir, self.heads, &self.placed[first..]);
        let moved = |value: Val| (value.index() as usize).checked_sub(heads).map_or(value, |position| placed[position]);
        let (operands, edge_lists) = (ir.operands.len() as u32, ir.edge_lists.len() as u32);
        let shifted = |span: Span, by: u32| Span { start: span.start + by, end: span.end + by };

        ir.values.extend(batch.values.into_iter().filter(|value| !is_constant(value)).map(|mut value| {
            match &mut value.kind {
                Kind::Load(_, Some(contents)) => *contents = moved(*contents),
                Kind::Phi(Pooled(first_edge)) => *first_edge += edge_lists,
                _ => {}
            }
            (value.original, value.operands) = (moved(value.original), shifted(value.operands, operands));
            value
        }));
        ir.operands.extend(batch.operands.into_iter().map(moved));
        ir.blocks.extend(batch.blocks.into_iter().map(|block| {
            let Span { start, end } = block.instructions;
            let instructions = shifted(Span { start: 0, end: end - start }, moved(Val::from_index(start)).index());
            BasicBlock { instructions, predecessors: shifted(block.predecessors, edge_lists), ..block }
        }));
        ir.points.extend(batch.points.into_iter().map(|place| match place {
            Place::After(value) => Place::After(moved(value)),
            Place::Arm(select, truth) => Place::Arm(moved(select), truth),
            Place::Undecided(select) => Place::Undecided(moved(select)),
            Place::Always | Place::Entry(_) | Place::Block(_) | Place::Edge(_) | Place::Target(_) => place,
        }));
        ir.calls.extend(batch.calls.into_iter().map(|site| CallSite { value: moved(site.value), ..site }));
        ir.edge_lists.extend(batch.edge_lists);
        ir.edges.extend(batch.edges);
        ir.cases.extend(batch.cases);
        ir.attributes.extend(batch.attributes);
        batch.bodies.iter().for_each(|blocks| self.splitter.split(ir, blocks));
    }

    /// Adds the constants that no earlier batch had, and gives the other values the ids after them.
    fn place_values(&mut self, batch: &Batch) {
        let first = self.placed.len();
        self.placed.resize(first + batch.values.len(), Val::outside());
        let (ir, placed) = (&mut self.ir, &mut self.placed[first..]);
        for (value, stated, identity) in &batch.constants {
            let position = value.index() as usize - self.heads;
            let add = || ir.add_stated(stated.clone(), batch.values[position].ty);
            placed[position] = *self.constants.entry(*identity).or_insert_with(add);
        }
        let others = placed.iter_mut().zip(&batch.values).filter(|(_, value)| !is_constant(value));
        others.zip(ir.values.len() as u32..).for_each(|((place, _), id)| *place = Val::from_index(id));
    }
}

fn is_constant(value: &Value) -> bool {
    matches!(value.kind, Kind::Constant(_))
}
