//! A function's blocks, edges and points.

use ascribe_framework::Key;
use hashbrown::HashMap;

use super::Lowering;
use crate::{BasicBlock, Block, ControlEdge, Edge, Func, Ir, Kind, Place, Point, Span, find_dominators, llvm};

/// The current function's blocks by handle, and for each the last edge made or seen that concerns it.
pub(super) struct Blocks {
    ids: HashMap<llvm::BasicBlock, Block>,
    first: u32,
    edge: Vec<Option<Edge>>,
}

impl Blocks {
    /// The edge that was noted for a block; `None` for a predecessor that is not reachable.
    pub fn edge(&self, block: llvm::BasicBlock) -> Option<Edge> {
        self.edge[(self.ids[&block].index() - self.first) as usize]
    }

    pub fn note(&mut self, block: Block, edge: Edge) {
        self.edge[(block.index() - self.first) as usize] = Some(edge);
    }
}

impl Lowering {
    /// Returns the reachable blocks, in the order of [`find_dominators`].
    pub(super) fn body(&mut self, function: Func) -> Vec<Block> {
        let mut blocks = self.number(function);
        self.connect(function, &mut blocks);
        let order = find_dominators(&mut self.ir, function);
        blocks.edge.fill(None);
        for &block in &order {
            let mut at = match *self.ir.predecessors(block) {
                [] => self.ir[function].entry,
                [only] => self.ir[only].at,
                _ => self.ir.add_point(Place::Block(block)),
            };
            self.ir.blocks[block.index() as usize].entry = at;
            self.ir.predecessors(block).iter().for_each(|&edge| blocks.note(self.ir[edge].from, edge));
            for value in self.ir[block].instructions() {
                if value == self.ir[block].terminator() {
                    self.ir[block].edges().for_each(|edge| blocks.note(self.ir[edge].to, edge));
                }
                self.ir.value_mut(value).at = at;
                self.instruction(value, &blocks);
                if let Kind::Call(call) = self.ir[value].kind {
                    at = self.ir[call].after;
                }
            }
            place_edges(&mut self.ir, block, at);
        }
        order
    }

    /// Gives every block and instruction its id, since operands may refer forwards.
    fn number(&mut self, function: Func) -> Blocks {
        let first = self.ir.blocks.len();
        let mut ids = HashMap::new();
        self.previous = None;
        self.locals.clear();
        // Clearing costs as much as the capacity, which one huge function must not make every later one pay.
        self.locals.shrink_to(4096);
        for parameter in self.ir[function].parameters() {
            self.ir.value_mut(parameter).block = Block::from_index(first as u32);
            self.locals.extend(self.handles.get(parameter).map(|handle| (handle, parameter)));
        }
        for handle in llvm::blocks(self.handles.function(function)) {
            let (block, start) = (Block::from_index(self.ir.blocks.len() as u32), self.ir.values.len());
            for instruction in llvm::instructions(handle) {
                let value = self.ir.add_value(Kind::Unreached, self.types.of(instruction), Some((function, block)));
                self.locals.insert(instruction, value);
                self.handles.set(value, instruction);
            }
            self.ir.blocks.push(BasicBlock {
                function,
                entry: Point::always(),
                reachable: false,
                dominator: None,
                address_taken: llvm::has_address(handle),
                order: u32::MAX,
                subtree: Span { start: u32::MAX, end: u32::MAX },
                instructions: Span::new(start, self.ir.values.len()),
                edges: Span::default(),
                predecessors: Span::default(),
            });
            self.handles.blocks.push(handle);
            ids.insert(handle, block);
        }
        self.ir.functions[function.index() as usize].blocks = Span::new(first, self.ir.blocks.len());
        Blocks { edge: vec![None; ids.len()], ids, first: first as u32 }
    }

    /// Makes the edges out of reachable blocks, and lists each block's predecessors.
    fn connect(&mut self, function: Func, blocks: &mut Blocks) {
        let (first_edge, mut pending) = (self.ir.edges.len(), vec![Block::from_index(blocks.first)]);
        self.ir.blocks[blocks.first as usize].reachable = true;
        while let Some(from) = pending.pop() {
            let start = self.ir.edges.len();
            for target in llvm::targets(self.handles.get(self.ir[from].terminator()).expect("an instruction")) {
                let to = blocks.ids[&target];
                if blocks.edge[(to.index() - blocks.first) as usize].is_none_or(|edge| self.ir[edge].from != from) {
                    blocks.note(to, Edge::from_index(self.ir.edges.len() as u32));
                    self.ir.edges.push(ControlEdge { from, to, at: Point::always() });
                    let target = &mut self.ir.blocks[to.index() as usize];
                    target.predecessors.end += 1;
                    pending.extend((!std::mem::replace(&mut target.reachable, true)).then_some(to));
                }
            }
            self.ir.blocks[from.index() as usize].edges = Span::new(start, self.ir.edges.len());
        }
        let Ir { blocks, edges, edge_lists, functions, .. } = &mut self.ir;
        for block in &mut blocks[functions[function.index() as usize].blocks.range()] {
            let start = edge_lists.len();
            edge_lists.resize(start + block.predecessors.end as usize, Edge::from_index(0));
            block.predecessors = Span::new(start, start);
        }
        for (index, edge) in edges.iter().enumerate().skip(first_edge) {
            let list = &mut blocks[edge.to.index() as usize].predecessors;
            edge_lists[list.end as usize] = Edge::from_index(index as u32);
            list.end += 1;
        }
    }
}

/// An edge shares the point `at` of its terminator unless something decides whether it is taken.
fn place_edges(ir: &mut Ir, block: Block, at: Point) {
    let terminator = ir[block].terminator();
    for edge in ir[block].edges() {
        ir.edges[edge.index() as usize].at = match ir[terminator].kind {
            Kind::Branch | Kind::Switch(_) if !ir.operands(terminator).is_empty() => ir.add_point(Place::Edge(edge)),
            Kind::Call(call) if ir[call].unwind == Some(edge) => ir.add_point(Place::Edge(edge)),
            _ => at,
        };
    }
}
