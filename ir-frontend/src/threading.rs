//! The edit that sends ways into a block round its branch.

use ascribe_arith::Int;

use crate::{Block, Change, Edge, Ir, Kind, Type, Val};

/// All the jumps to thread in one function.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Threading {
    /// The new blocks, each after those that lead into it.
    pub detours: Vec<Detour>,
    /// For some branches and switches, the only edge that they take once the detours have taken their ways.
    pub settled: Vec<Edge>,
}

/// A copy of a block that ends in a jump, and that takes over some ways into the block.
#[derive(Clone, Debug, PartialEq)]
pub struct Detour {
    /// The ways that it takes over. Each is one that [can be redirected](Ir::can_redirect).
    pub ways: Vec<Way>,
    /// The edge that the block takes on all those ways. The block [can be duplicated](Ir::can_duplicate).
    pub onward: Edge,
    /// Instructions of the block that are constant on all those ways.
    pub known: Vec<(Val, Int)>,
}

/// A way into a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Way {
    /// An edge of the function as it is.
    Edge(Edge),
    /// The jump that ends the [detour](Threading::detours) at this position.
    Detour(usize),
}

impl Threading {
    /// The edge that a way is, or is a copy of.
    pub fn edge(&self, way: Way) -> Edge {
        match way {
            Way::Edge(edge) => edge,
            Way::Detour(index) => self.detours[index].onward,
        }
    }
}

impl Ir {
    /// Whether an edge can be given another target: it is of a branch or a switch, or is an invoke's normal one.
    pub fn can_redirect(&self, edge: Edge) -> bool {
        match self[self[self[edge].from].terminator()].kind {
            Kind::Branch | Kind::Switch(_) => true,
            Kind::Call(call) => self[call].unwind.is_some_and(|unwind| unwind != edge),
            _ => false,
        }
    }

    /// Whether a [`Detour`] may copy a block. Never one that a retreating edge enters.
    pub fn can_duplicate(&self, block: Block) -> bool {
        // No phi can merge tokens, and a metadata operand may declare a `noalias` scope, which must stay unique.
        let is_special = |value: &Val| matches!(self[*value].ty, Type::Special(_));
        let can_copy = |value: Val| match self[value].kind {
            _ if is_special(&value) || self.operands(value).iter().any(is_special) => false,
            _ if !self.may_change_instruction(value, Change::COPY) => false,
            Kind::Alloca { .. } | Kind::LandingPad { .. } | Kind::Opaque => false,
            _ => true,
        };
        matches!(self[self[block].terminator()].kind, Kind::Branch | Kind::Switch(_))
            && !self[block].address_taken
            && !self.predecessors(block).iter().any(|&edge| self.is_retreating(edge))
            && self[block].instructions().all(can_copy)
    }
}
