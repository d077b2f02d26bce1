//! Carries what a branch shows about a loaded value over to a later load that repeats it.

use ascribe_arith::{Op, Operation, Predicate};
use ascribe_ir::{Edge, Ir, Kind, Val};

/// How many dominators between the two are looked at.
const MAX_BLOCKS: usize = 16;

/// A copy of the earlier value under the conditions that hold at the load, if there are any.
pub(super) fn refined(ir: &mut Ir, load: Val, earlier: Val) -> Option<Val> {
    let original = Some(ir.original(earlier)).filter(|&original| ir.constant(original).is_none())?;
    let dominators = std::iter::successors(Some(ir[load].block), |&block| ir[block].dominator).take(MAX_BLOCKS);
    let edges =
        dominators.take_while(|&block| block != ir[original].block).filter_map(|block| match ir.predecessors(block) {
            &[only] => Some(only),
            _ => None,
        });
    let conditions: Vec<_> = edges.filter_map(|edge| Some((edge, condition(ir, edge, original)?))).collect();
    let add = |source, &(edge, (predicate, other))| ir.add_refinement(source, predicate, other, edge);
    Some(conditions.iter().rev().fold(original, add)).filter(|&last| last != original)
}

/// How a value compares with another when an edge is taken.
fn condition(ir: &Ir, edge: Edge, value: Val) -> Option<(Predicate, Val)> {
    let block = &ir[ir[edge].from];
    let is_conditional = ir[block.terminator()].kind == Kind::Branch && block.edges().len() == 2;
    let test = ir.original(*ir.operands(block.terminator()).first().filter(|_| is_conditional)?);
    let (Kind::Compute(Operation { op: Op::ICmp(stated), .. }) | Kind::ComparePointers(stated)) = ir[test].kind else {
        return None;
    };
    let holding = if block.edges().next() == Some(edge) { stated } else { stated.inverse() };
    match *ir.operands(test) {
        [left, right] if ir.original(left) == value => Some((holding, right)),
        [left, right] if ir.original(right) == value => Some((holding.swapped(), left)),
        _ => None,
    }
}
