//! Functions, blocks, edges and calls.

use ascribe_arith::Int;
use smallvec::SmallVec;

use super::*;
use crate::Change;

/// A function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its name, linkage and address.
    pub symbol: Symbol,
    /// The value that stands for all it returns.
    pub returned: Val,
    /// The point that is reached when it is called.
    pub entry: Point,
    /// Its attributes.
    pub declared: FunctionAttributes,
    /// Whether the body here is the one that runs, so that callers may rely on it.
    pub exact: bool,
    /// Whether the body may be rewritten: it is not `optnone`, `naked` or a coroutine before splitting.
    pub editable: bool,
    /// Whether its type may change if all its callers do: it is exact, local, not variadic and no allocator, and
    /// nothing forbids [`Change::SIGNATURE`].
    pub free_signature: bool,
    /// Whether it takes further arguments.
    pub variadic: bool,
    /// Whether a fault can start unwinding, as under structured exception handling.
    pub asynchronous_unwind: bool,
    /// Which intrinsic it is, for those that are calls and that analyses know.
    pub intrinsic: Option<Intrinsic>,
    /// How it manages memory, if it has `allockind`.
    pub allocator: Option<Allocator>,
    /// Its type and calling convention. A call reaches it properly if [`CallSite::signature`] is equal.
    pub signature: Pooled,
    pub(crate) forbidden: Change,
    pub(crate) parameters: Span,
    pub(crate) blocks: Span,
}

impl Function {
    /// Its parameters.
    pub fn parameters(&self) -> impl Ids<Val> + use<> {
        self.parameters.ids()
    }

    /// Its blocks in the module's order, the entry first; none for a declaration.
    pub fn blocks(&self) -> impl Ids<Block> + use<> {
        self.blocks.ids()
    }

    /// Whether it has blocks.
    pub fn has_body(&self) -> bool {
        self.blocks.end > self.blocks.start
    }
}

/// An intrinsic that is lowered as a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Intrinsic {
    /// `llvm.memcpy` or `llvm.memmove`: destination, source, length, volatile.
    MemCopy,
    /// `llvm.memset`: destination, byte, length, volatile.
    MemSet,
    /// Any other.
    Other,
}

/// A basic block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BasicBlock {
    /// Its function.
    pub function: Func,
    /// The point that is reached when it is entered.
    pub entry: Point,
    /// Whether some path leads to it from the function's entry. Only such blocks have edges.
    pub reachable: bool,
    /// Its immediate dominator.
    pub dominator: Option<Block>,
    /// Whether a `blockaddress` names it.
    pub address_taken: bool,
    /// Its position in a reverse postorder of the function.
    pub order: u32,
    /// The positions of the blocks that it dominates, itself first, in a preorder of the dominator tree.
    pub(crate) subtree: Span,
    pub(crate) instructions: Span,
    pub(crate) edges: Span,
    pub(crate) predecessors: Span,
}

impl BasicBlock {
    /// Its instructions.
    pub fn instructions(&self) -> impl Ids<Val> + use<> {
        self.instructions.ids()
    }

    /// Its last instruction.
    pub fn terminator(&self) -> Val {
        Val(self.instructions.end - 1)
    }

    /// One edge for each distinct successor, in the terminator's order.
    pub fn edges(&self) -> impl Ids<Edge> + use<> {
        self.edges.ids()
    }
}

/// An edge between blocks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ControlEdge {
    /// Where it starts.
    pub from: Block,
    /// Where it ends.
    pub to: Block,
    /// The point that is reached when it is taken.
    pub at: Point,
}

/// A call, an invoke or a `callbr`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CallSite {
    /// The instruction.
    pub value: Val,
    /// The function that it is in.
    pub caller: Func,
    /// The function that it names, if the signatures agree and no operand bundle changes what the call does.
    pub callee: Option<Func>,
    /// Its attributes, with those of `callee`.
    pub declared: FunctionAttributes,
    /// The point that is reached when it returns. It is the call's own where nothing can be cut off.
    pub after: Point,
    /// Its edge to a landing pad, if it is an invoke.
    pub unwind: Option<Edge>,
    /// `musttail`, or `tail` under a convention that guarantees it.
    pub must_tail: bool,
    /// Whether it is inline assembly or a volatile intrinsic, or has operand bundles, `funclet` aside.
    pub opaque: bool,
    /// Its type and calling convention.
    pub signature: Pooled,
    pub(crate) first_target: u32,
    /// The attributes of each argument.
    pub(crate) arguments: SmallVec<[u32; 4]>,
}

/// Where a [`Point`] or a [condition](Ir::condition) is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// Everywhere.
    Always,
    /// A function's entry.
    Entry(Func),
    /// The start of a block.
    Block(Block),
    /// An edge.
    Edge(Edge),
    /// After an instruction.
    After(Val),
    /// An arm of a select.
    Arm(Val, bool),
    /// A select whose condition is `undef`.
    Undecided(Val),
    /// One of the callees of an indirect call.
    Target(Call),
}

impl Ir {
    /// How many callees of an indirect call have a [point](Self::target_point) each.
    pub const MAX_TARGETS: u16 = 16;

    /// The edges into a block.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Edge] {
        &self.edge_lists[self[block].predecessors.range()]
    }

    /// The instructions of a function, in the module's order.
    pub fn instructions(&self, function: Func) -> impl Ids<Val> + use<> {
        let blocks = &self.blocks[self[function].blocks.range()];
        let span = blocks
            .first()
            .zip(blocks.last())
            .map(|(first, last)| Span { start: first.instructions.start, end: last.instructions.end });
        span.unwrap_or_default().ids()
    }

    /// The cases of a switch, by rising unsigned value.
    pub fn cases(&self, switch: Val) -> &[(Int, Edge)] {
        if let Kind::Switch(Pooled(index)) = self[switch].kind { &self.cases[index as usize] } else { &[] }
    }

    /// The edge that a conditional branch or a switch takes for a value.
    pub fn taken(&self, terminator: Val, value: &Int) -> Edge {
        let edges = self[self[terminator].block].edges;
        match self.cases(terminator).binary_search_by(|case| case.0.cmp(value)) {
            Ok(found) => self.cases(terminator)[found].1,
            Err(_) if self[terminator].kind == Kind::Branch && value.is_zero() => Edge(edges.end - 1),
            Err(_) => Edge(edges.start),
        }
    }

    /// The points of a select: its true arm is chosen, its false arm is chosen, its condition is `undef`.
    pub fn arms(&self, select: Val) -> Option<[Point; 3]> {
        if let Kind::Select(Pooled(first)) = self[select].kind {
            Some([0, 1, 2].map(|arm| Point(first + arm)))
        } else {
            None
        }
    }

    /// The point for an indirect call going to the callee with this number, which is below [`Self::MAX_TARGETS`].
    pub fn target_point(&self, call: Call, number: u16) -> Point {
        debug_assert!(self[call].callee.is_none() && number < Self::MAX_TARGETS);
        Point(self[call].first_target + u32::from(number))
    }

    /// Whether a call is an invoke whose landing pad takes every exception.
    pub fn catches_all(&self, call: Call) -> bool {
        let pad = self[call].unwind.and_then(|edge| {
            self[self[edge].to].instructions().find(|&first| !matches!(self[first].kind, Kind::Phi(_)))
        });
        pad.is_some_and(|pad| self[pad].kind == Kind::LandingPad { catches_all: true })
    }

    /// Where a point is.
    pub fn place(&self, point: Point) -> Place {
        self.points[point.0 as usize]
    }

    /// Whether every path to the second block passes the first.
    #[inline]
    pub fn block_dominates(&self, first: Block, second: Block) -> bool {
        self[first].subtree.range().contains(&(self[second].subtree.start as usize))
    }

    /// Whether a value is defined before an instruction of the same function on every path. Constants always are.
    pub fn dominates(&self, value: Val, instruction: Val) -> bool {
        let (defined, used) = (self[value].block, self[instruction].block);
        match self[value].kind {
            Kind::Constant(_) | Kind::Argument(_) => true,
            // An invoke's result exists only beyond its first edge.
            Kind::Call(_) if self[defined].terminator() == value => self[defined].edges().next().is_some_and(|edge| {
                self.predecessors(self[edge].to).len() == 1 && self.block_dominates(self[edge].to, used)
            }),
            _ if defined == used => value < instruction && !matches!(self[instruction].kind, Kind::Phi(_)),
            _ => self.block_dominates(defined, used),
        }
    }

    /// Whether an edge closes a cycle. Every cycle has such an edge.
    #[inline]
    pub fn is_retreating(&self, edge: Edge) -> bool {
        self[self[edge].to].order <= self[self[edge].from].order
    }

    /// Whether an instruction has to stay right behind a `musttail` call, or one that may be a deoptimisation.
    pub fn follows_tail_call(&self, instruction: Val) -> bool {
        let (first, is_exit) =
            (self[self[instruction].block].instructions.start, self[instruction].kind == Kind::Return);
        (first..instruction.0).rev().take(2).any(|before| match self[Val(before)].kind {
            Kind::Call(call) => self[call].must_tail || self[call].opaque && is_exit,
            _ => false,
        })
    }

    /// The first instruction, from this one on, that is no phi or landing pad, if another may be put before it.
    pub fn insertion_point(&self, instruction: Val) -> Option<Val> {
        let mut rest = (instruction.0..self[self[instruction].block].instructions.end).map(Val);
        let first = rest.find(|&value| !matches!(self[value].kind, Kind::Phi(_) | Kind::LandingPad { .. }))?;
        (self[first].kind != Kind::Unreached && !self.follows_tail_call(first)).then_some(first)
    }

    /// Whether a parameter, or a function's [result](Function::returned), may go if nothing uses it.
    pub fn can_leave_signature(&self, value: Val) -> bool {
        matches!(self[value].kind, Kind::Argument(_) | Kind::Returned)
            && self.function_of(value).is_some_and(|function| self[function].free_signature)
            && self[value].ty.is_data()
            && !self.declared(value).flags.intersects(ValueFlags::SWIFT_ERROR | ValueFlags::RESERVED)
    }

    /// Whether several parameters may take the place of a pointer parameter.
    pub fn can_privatize(&self, parameter: Val) -> bool {
        let (Kind::Argument(position), Some(function)) = (self[parameter].kind, self.function_of(parameter)) else {
            return false;
        };
        // An `sret` has to stay among the first two.
        let mut onwards = self[function].parameters().take(2).skip(position as usize);
        self[parameter].ty.is_pointer()
            && self.can_leave_signature(parameter)
            && self.may_change_function(function, Change::ACCESSES)
            && !onwards.any(|later| self.declared(later).has(ValueFlags::POINTS_TO_TYPE))
    }

    /// Whether the uses of a value may be given another value that is equal to it.
    pub fn is_replaceable(&self, value: Val) -> bool {
        self.may_change_instruction(value, Change::REPLACE)
            && self[value].ty.is_data()
            && !self.declared(value).flags.intersects(ValueFlags::ABI_MEMORY | ValueFlags::SWIFT_ERROR)
            && match self[value].kind {
                Kind::Call(call) => !self[call].must_tail && !self[call].opaque,
                Kind::Alloca { .. } | Kind::Opaque | Kind::LandingPad { .. } | Kind::Unreached => false,
                Kind::Part(_) => false,
                _ => true,
            }
    }
}
