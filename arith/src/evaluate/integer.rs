//! Operations from integers to integers.

use num_traits::{Signed, Zero};

use crate::arithmetic::{Arithmetic, Overflow};
use crate::word::{IntType, Word};
use crate::{Flags, Op, Operation};

/// The result of a valid integer operation, or `None` for poison. Operands beyond its arity are ignored.
pub(crate) fn evaluate<W: Word>(
    operation: &Operation,
    ty: &IntType<W>,
    output: &IntType<W>,
    [a, b, c]: [&W; 3],
) -> Option<W> {
    let Operation { op, flags, .. } = *operation;
    if let Some((arithmetic, overflow)) = Arithmetic::of(op) {
        return overflowing(arithmetic, overflow, flags, ty, a, b);
    }
    let order = |signed| if signed { ty.flip_sign(a).cmp(&ty.flip_sign(b)) } else { a.cmp(b) };
    let count = |count: u32| W::small(count.into());
    let promised = |flag| flags.contains(flag);
    Some(match op {
        Op::Trunc if promised(Flags::NUW) && !output.fits(&ty.value(a, false), false) => return None,
        Op::Trunc if promised(Flags::NSW) && !output.fits(&ty.value(a, true), true) => return None,
        Op::ZExt if promised(Flags::NNEG) && ty.is_negative(a) => return None,
        Op::Abs if promised(Flags::NSW) && *a == ty.sign => return None,
        Op::Ctlz | Op::Cttz if promised(Flags::NONZERO) && a.is_zero() => return None,
        Op::Or if promised(Flags::DISJOINT) && !a.and(b).is_zero() => return None,
        Op::ICmp(_) if promised(Flags::SAMESIGN) && ty.is_negative(a) != ty.is_negative(b) => return None,

        Op::Trunc | Op::ZExt | Op::BitCast => a.and(&output.mask),
        Op::SExt => output.wrap(&ty.value(a, true)),
        Op::Abs => ty.wrap(&ty.value(a, true).abs()),
        Op::CtPop => count(a.count_ones()),
        Op::Ctlz => count(ty.width - a.bit_length()),
        Op::Cttz => count(ty.trailing_zeros(a)),
        Op::BSwap => ty.reverse(a, 8),
        Op::BitReverse => ty.reverse(a, 1),
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem => divide(op, flags, ty, a, b)?,
        Op::LShr | Op::AShr => {
            let amount = shift_amount(ty, b)?;
            if flags.contains(Flags::EXACT) && ty.trailing_zeros(a) < amount {
                return None;
            }
            ty.wrap(&(ty.value(a, op == Op::AShr) >> amount))
        }
        Op::And => a.and(b),
        Op::Or => a.or(b),
        Op::Xor => a.xor(b),
        Op::ICmp(predicate) => W::small(predicate.accepts(order(predicate.is_signed())).into()),
        Op::UMin | Op::SMin => if order(op == Op::SMin).is_le() { a } else { b }.clone(),
        Op::UMax | Op::SMax => if order(op == Op::SMax).is_ge() { a } else { b }.clone(),
        Op::UCmp | Op::SCmp => match order(op == Op::SCmp) {
            ordering if ordering.is_lt() => output.mask.clone(),
            ordering => W::small(ordering.is_gt().into()),
        },
        Op::FShl | Op::FShr => ty.funnel(a, b, ty.funnel_amount(c, op == Op::FShl)),
        _ => unreachable!("`{}` is not an integer operation", op.name()),
    })
}

fn shift_amount<W: Word>(ty: &IntType<W>, amount: &W) -> Option<u32> {
    u32::try_from(amount.saturated()).ok().filter(|&amount| amount < ty.width)
}

fn overflowing<W: Word>(
    arithmetic: Arithmetic,
    overflow: Overflow,
    flags: Flags,
    ty: &IntType<W>,
    a: &W,
    b: &W,
) -> Option<W> {
    if arithmetic == Arithmetic::Shl {
        shift_amount(ty, b)?;
    }
    let exact = |signed| arithmetic.exact(&ty.value(a, signed), &ty.value(b, signed));
    let overflows = |signed| !ty.fits(&exact(signed), signed);
    match overflow {
        Overflow::Wrap if flags.contains(Flags::NUW) && overflows(false) => None,
        Overflow::Wrap if flags.contains(Flags::NSW) && overflows(true) => None,
        // The signed result is the one that never saturates.
        Overflow::Wrap => Some(ty.wrap(&exact(true))),
        Overflow::Saturate { signed } => {
            let (min, max) = ty.limits(signed);
            Some(ty.wrap(&exact(signed).clamp(min, max)))
        }
        Overflow::Report { signed } => Some(W::small(overflows(signed).into())),
    }
}

fn divide<W: Word>(op: Op, flags: Flags, ty: &IntType<W>, a: &W, b: &W) -> Option<W> {
    let signed = matches!(op, Op::SDiv | Op::SRem);
    if b.is_zero() || (signed && *a == ty.sign && *b == ty.mask) {
        return None;
    }
    let (a, b) = (ty.value(a, signed), ty.value(b, signed));
    if matches!(op, Op::URem | Op::SRem) {
        return Some(ty.wrap(&(a % b)));
    }
    (!flags.contains(Flags::EXACT) || (a.clone() % b.clone()).is_zero()).then(|| ty.wrap(&(a / b)))
}
