//! Loops that provably end: those with a phi that moves one way through a finite range on every round.

use ascribe_arith::{Flags, Int, Op, Operation, Predicate, Range};
use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Block, Condition, Edge, Ir, Kind, Place, Val};
use smallvec::SmallVec;

use crate::liveness::live;
use crate::values::range::range;

/// How far to look for the branch that tests a counter.
const SEARCH_DEPTH: u32 = 12;

/// Why a counter cannot go on for ever. All ways round a loop must share one reason.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Progress {
    Rises {
        signed: bool,
    },
    Falls {
        signed: bool,
    },
    /// It takes this odd step, so it meets every value, and the same test stops it at one that does not change.
    Meets(Int, Val, bool),
}

rules! {
    struct Loops;
    given ir: Ir;

    relation back_edge(Block, Edge);
    /// `(phi, next, edge)`: a phi of the header takes a value that is computed from itself.
    relation step(Val, Val, Edge);
    relation advances(Val, Progress, Edge);
    relation stalls(Val, Progress);
    relation ends(Block);
    /// A live edge that closes a cycle which may never be left.
    pub(crate) relation endless_edge(Edge);

    back_edge(header, edge) <-- control_edge(edge, _, header), if ir.is_retreating(edge), live[ir[edge].at];
    step(phi, next, edge) <-- phi(phi), for (next, edge) in ir.incoming(phi),
        if ir.is_retreating(edge) && ir.block_dominates(ir[edge].to, ir[edge].from),
        if ir.operands(ir.original(next)).first().is_some_and(|&before| ir.original(before) == phi);

    advances(phi, reason, edge) <-- step(phi, next, edge), let moved = ir.original(next),
        if let (Kind::Compute(operation), &[before, amount]) = (ir[moved].kind, ir.operands(moved)),
        x = range[before], y = range[amount], for reason in arithmetic(ir, &operation, [&x, &y], before, next);
    /// An `inbounds` offset does not wrap.
    advances(phi, if bytes > 0 { Progress::Rises { signed: false } } else { Progress::Falls { signed: false } },
            edge) <--
        step(phi, next, edge), let moved = ir.original(next), if let Kind::Offset(offset) = ir[moved].kind,
        if let Some(bytes) = offset.fixed(), if bytes != 0 && offset.in_bounds,
        if is_tested(ir, next, SEARCH_DEPTH) || is_tested(ir, ir.operands(moved)[0], SEARCH_DEPTH);

    relation measure(Block, Val, Progress);
    measure(ir[phi].block, phi, reason) <-- advances(phi, reason, _);
    relation advances_on(Edge, Val, Progress);
    advances_on(edge, phi, reason) <-- advances(phi, reason, edge);
    stalls(phi, reason) <-- measure(header, phi, reason), back_edge(header, edge), !advances_on(edge, phi, reason);
    ends(header) <-- measure(header, phi, reason), !stalls(phi, reason);
    endless_edge(edge) <-- back_edge(header, edge), !ends(header);
}

fn arithmetic(ir: &Ir, operation: &Operation, ranges: [&Range; 2], before: Val, next: Val) -> SmallVec<[Progress; 3]> {
    let mut reasons = SmallVec::new();
    let Some(width) = ir[before].ty.width() else { return reasons };
    // Ranges and flags hold only for values that are not poison, which a branch on the counter rules out.
    if !is_tested(ir, before, SEARCH_DEPTH) && !is_tested(ir, next, SEARCH_DEPTH) {
        return reasons;
    }
    let ([counter, amount], zero) = (ranges, Int::zero(width));
    match operation.op {
        Op::Add | Op::Sub if !amount.contains(&zero) => {
            let flags = operation.flags | Range::provable_flags(operation, &ranges);
            let Some((least, greatest)) = amount.signed_bounds(width) else { return reasons };
            let moves = |up: bool, signed| {
                if up == (operation.op == Op::Add) { Progress::Rises { signed } } else { Progress::Falls { signed } }
            };
            reasons.extend(flags.contains(Flags::NUW).then(|| moves(true, false)));
            reasons.extend(
                (flags.contains(Flags::NSW) && least.is_negative() == greatest.is_negative())
                    .then(|| moves(!least.is_negative(), true)),
            );
            let Some(constant) = amount.as_constant() else { return reasons };
            let constant = if operation.op == Op::Add { constant } else { zero.wrapping_sub(&constant) };
            // Adding a negative constant is subtracting its magnitude.
            let borrows = |(low, _): (Int, Int)| low.compare(Predicate::Ult, &zero.wrapping_sub(&constant));
            reasons.extend(
                (!counter.unsigned_bounds(width).is_some_and(borrows)).then_some(Progress::Falls { signed: false }),
            );
            for (tested, is_next) in [(before, false), (next, true)].into_iter().filter(|_| constant.bit(0)) {
                reasons.extend(
                    limit(ir, tested, ir[ir.original(before)].block)
                        .map(|limit| Progress::Meets(constant.clone(), limit, is_next)),
                );
            }
        }
        Op::LShr if !counter.contains(&zero) && !amount.contains(&zero) => {
            reasons.push(Progress::Falls { signed: false })
        }
        Op::UDiv if !counter.contains(&zero) && !amount.contains(&Int::new(width, 1)) => {
            reasons.push(Progress::Falls { signed: false })
        }
        _ => {}
    }
    reasons
}

/// Whether every way to this version of a value has branched on it or accessed it.
fn is_tested(ir: &Ir, version: Val, depth: u32) -> bool {
    match ir[version].kind {
        Kind::Copy(_) => ir.condition(version).is_some_and(|(_, place)| !matches!(place, Place::Arm(..))),
        Kind::Merge(_) => depth > 0 && ir.operands(version).iter().all(|&input| is_tested(ir, input, depth / 4)),
        _ => false,
    }
}

/// A value from outside the loop that this version is known to differ from.
fn limit(ir: &Ir, version: Val, header: Block) -> Option<Val> {
    let chain = std::iter::successors(Some(version), |&copy| ir.condition(copy).map(|_| ir.operands(copy)[0]));
    chain.take(SEARCH_DEPTH as usize).find_map(|copy| {
        let (Condition::Compare(Predicate::Ne, other), Place::Edge(_)) = ir.condition(copy)? else { return None };
        ir.dominates(ir.original(other), ir[header].instructions().next()?).then(|| ir.original(other))
    })
}
