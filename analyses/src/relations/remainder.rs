//! Sums of a position and a count that is at most what remains, as in `at + min(wanted, length - at)`.

use ascribe_arith::{Flags, Op};
use ascribe_ir::{Condition, Ir, Kind, Val};

/// How many conditions and minima may lie between the count and the remainder.
const DEPTH: u32 = 4;

/// `position + count`, where the count has been held against `remainder = length - position`.
pub(super) struct Advance {
    pub position: Val,
    pub count: Val,
    pub remainder: Val,
    pub length: Val,
    /// The position as the subtraction has it, unless a flag says that this is at most the length.
    pub subtracted: Option<Val>,
}

impl Advance {
    pub fn of(ir: &Ir, sum: Val) -> Option<Self> {
        let (Kind::Compute(operation), &[left, right, ..]) = (ir[sum].kind, ir.operands(sum)) else { return None };
        (operation.op == Op::Add).then_some(())?;
        [(left, right), (right, left)].into_iter().find_map(|(position, count)| {
            let (remainder, flags) = remainder_behind(ir, count, ir.original(position), DEPTH)?;
            let (length, subtracted) = (ir.operands(remainder)[0], ir.operands(remainder)[1]);
            let subtracted = (!flags.contains(Flags::NUW)).then_some(subtracted);
            Some(Self { position, count, remainder, length, subtracted })
        })
    }
}

/// Each step is to a value that is not poison unless the count is.
fn remainder_behind(ir: &Ir, count: Val, position: Val, depth: u32) -> Option<(Val, Flags)> {
    let further = |next: Val| remainder_behind(ir, next, position, depth.checked_sub(1)?);
    match (ir[count].kind, ir.operands(count), ir.condition(count)) {
        (Kind::Compute(operation), &[_, subtracted], _) if matches!(operation.op, Op::Sub | Op::USubSat) => {
            (ir.original(subtracted) == position).then_some((count, operation.flags))
        }
        (Kind::Compute(operation), &[one, other], _) if operation.op == Op::UMin => {
            further(one).or_else(|| further(other))
        }
        (_, &[source], Some((Condition::Compare(_, other), _))) => further(source).or_else(|| further(other)),
        _ => None,
    }
}
