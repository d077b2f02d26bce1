//! What taking each edge of a function implies.

use std::ops::Range;

use ascribe_arith::{Int, Predicate};
use ascribe_ir::{Block, Edge, Func, Implied, Ir, Kind, Val, implied};

use super::{is_test, offset};

pub(super) struct Conditions {
    first: Option<Edge>,
    /// By edge, its part of `facts`.
    spans: Vec<Range<usize>>,
    facts: Vec<(Val, Implied)>,
}

impl Conditions {
    pub fn new(ir: &Ir, function: Func) -> Self {
        let count = ir[function].blocks().map(|block| ir[block].edges().len()).sum();
        let first = ir[function].blocks().next().and_then(|entry| ir[entry].edges().next());
        let mut conditions = Self { first, spans: vec![0..0; count], facts: Vec::with_capacity(2 * count) };
        for block in ir[function].blocks().filter(|&block| ir[block].edges().len() > 1 && is_test(ir, block)) {
            if ir[ir[block].terminator()].kind == Kind::Branch {
                for (edge, truth) in ir[block].edges().zip([true, false]) {
                    conditions.add(ir, edge, [Implied::truth(truth)]);
                }
            } else {
                conditions.add_cases(ir, block);
            }
        }
        conditions
    }

    pub fn on(&self, edge: Edge) -> &[(Val, Implied)] {
        self.first.map_or(&[], |first| &self.facts[self.spans[offset(edge, first)].clone()])
    }

    /// Bounds the value by the least and the greatest case of each edge. The default edge has no bounds.
    fn add_cases(&mut self, ir: &Ir, block: Block) {
        let default = ir[block].edges().next();
        let mut cases: Vec<_> =
            ir.cases(ir[block].terminator()).iter().filter(|case| Some(case.1) != default).collect();
        cases.sort_by_key(|case| case.1);
        let bound = |predicate, value: &Int| Implied::Constant(predicate, value.clone());
        for cases in cases.chunk_by(|a, b| a.1 == b.1) {
            match cases {
                [(only, edge)] => self.add(ir, *edge, [bound(Predicate::Eq, only)]),
                [(least, edge), .., (greatest, _)] => {
                    self.add(ir, *edge, [bound(Predicate::Uge, least), bound(Predicate::Ule, greatest)])
                }
                [] => {}
            }
        }
    }

    /// Notes facts about the operand of the terminator that an edge leaves.
    fn add(&mut self, ir: &Ir, edge: Edge, facts: impl IntoIterator<Item = Implied>) {
        let (tested, start) = (ir.operands(ir[ir[edge].from].terminator())[0], self.facts.len());
        facts.into_iter().for_each(|fact| self.facts.extend(implied(ir, tested, fact)));
        self.spans[offset(edge, self.first.unwrap_or(edge))] = start..self.facts.len();
    }
}
