//! Checked arithmetic whose result is used only where it has not overflowed.

use ascribe_arith::{Flags, Op, Operation};
use ascribe_ir::{Block, Ir, Kind, Val};
use hashbrown::HashMap;

/// Each such result, with the flag that it could have.
pub(super) fn sums(ir: &Ir) -> HashMap<Val, Flags> {
    let fields: Vec<_> = ir.values().filter(|&value| ir.is_overflow_field(value)).collect();
    let intrinsic = |field: Val| ir.operands(field)[2];
    let guards: HashMap<_, _> =
        fields.iter().filter_map(|&field| Some((intrinsic(field), guard(ir, field)?))).collect();
    let is_sum =
        |&&field: &&Val| matches!(ir[field].kind, Kind::Compute(Operation { op: Op::Add | Op::Sub | Op::Mul, .. }));
    let mut sums: HashMap<_, _> =
        fields.iter().filter(is_sum).filter_map(|&sum| Some((sum, *guards.get(&intrinsic(sum))?))).collect();
    if sums.is_empty() {
        return HashMap::new();
    }
    for user in ir.functions().flat_map(|function| ir.instructions(function)) {
        let sources = ir.incoming(user).map(|(_, edge)| ir[edge].from).chain(std::iter::repeat(ir[user].block));
        for (&operand, block) in ir.operands(user).iter().zip(sources) {
            if sums.get(&ir.original(operand)).is_some_and(|&(safe, _)| !ir.block_dominates(safe, block)) {
                sums.remove(&ir.original(operand));
            }
        }
    }
    sums.into_iter().map(|(sum, (_, flag))| (sum, flag)).collect()
}

/// The block that is entered only if this overflow bit is clear.
fn guard(ir: &Ir, bit: Val) -> Option<(Block, Flags)> {
    let Kind::Compute(operation) = ir[bit].kind else { return None };
    let flag = match operation.op {
        Op::UAddOverflow | Op::USubOverflow | Op::UMulOverflow => Flags::NUW,
        Op::SAddOverflow | Op::SSubOverflow | Op::SMulOverflow => Flags::NSW,
        _ => return None,
    };
    let (block, branch) = (&ir[ir[bit].block], ir[ir[bit].block].terminator());
    let mut condition = ir.original(*ir.operands(branch).first().filter(|_| ir[branch].kind == Kind::Branch)?);
    if ir[condition].kind == Kind::Identity {
        condition = ir.original(ir.operands(condition)[0]);
    }
    let clear = block.edges().nth(1).filter(|_| condition == bit)?;
    (ir.predecessors(ir[clear].to).len() == 1).then_some((ir[clear].to, flag))
}
