//! Logic, right shifts and funnel shifts.

use crate::Flags;
use crate::range::bits::Bits;
use crate::range::bounds::Hull;
use crate::range::interval::Interval;
use crate::range::piece::Piece;
use crate::word::{IntType, Word};

pub(super) fn and<W: Word>(hull: &mut Hull<W>, a: &Piece<W>, b: &Piece<W>) {
    let (span, bits) = conjunction(hull.ty, a, b);
    hull.add_span(span, &bits);
}

fn conjunction<W: Word>(ty: &IntType<W>, a: &Piece<W>, b: &Piece<W>) -> (Interval<W>, Bits<W>) {
    // `x & y` is `x - (x & !y)`, and the known bits bound what is taken away.
    let masked = |x: &Piece<W>, y: &Piece<W>| {
        let (least, most) = (x.bits.ones.and(&y.bits.zeros), x.bits.possible_ones(ty).without(&y.bits.ones));
        Interval::new(x.span.lo.minus((&most).min(&x.span.lo)), x.span.hi.minus(&least))
    };
    (masked(a, b).intersection(&masked(b, a)), common_bits(&a.bits, &b.bits))
}

fn common_bits<W: Word>(a: &Bits<W>, b: &Bits<W>) -> Bits<W> {
    Bits { zeros: a.zeros.or(&b.zeros), ones: a.ones.and(&b.ones) }
}

pub(super) fn or<W: Word>(hull: &mut Hull<W>, flags: Flags, a: &Piece<W>, b: &Piece<W>) {
    let ty = hull.ty;
    let (span, bits) = conjunction(ty, &a.not(ty), &b.not(ty));
    let (span, bits) = (span.mirror(|end| ty.not(end)), bits.not());
    if !flags.contains(Flags::DISJOINT) {
        hull.add_span(span, &bits);
    } else if a.bits.ones.and(&b.bits.ones).is_zero() {
        // Without shared bits, this is also the sum.
        let (a, b) = (a.values(ty, false), b.values(ty, false));
        hull.add_wrapped(&span.map(W::to_exact).intersection(&Interval::new(a.lo + b.lo, a.hi + b.hi)), &bits);
    }
}

pub(super) fn xor<W: Word>(hull: &mut Hull<W>, a: &Piece<W>, b: &Piece<W>) {
    let ty = hull.ty;
    let twice = |bits: Bits<W>| Interval::new(bits.ones.to_exact() << 1, bits.possible_ones(ty).to_exact() << 1);
    // `x ^ y` is `x - y + 2 * (!x & y)`, either way round, and `x + y - 2 * (x & y)`.
    let difference = |x: &Piece<W>, y: &Piece<W>| {
        let extra = twice(common_bits(&x.bits.not(), &y.bits));
        let (x, y) = (x.values(ty, false), y.values(ty, false));
        Interval::new(x.lo - y.hi + extra.lo, x.hi - y.lo + extra.hi)
    };
    let (x, y, shared) = (a.values(ty, false), b.values(ty, false), twice(common_bits(&a.bits, &b.bits)));
    let results = Interval::new(x.lo + y.lo - shared.hi, x.hi + y.hi - shared.lo)
        .intersection(&difference(a, b))
        .intersection(&difference(b, a))
        .intersection(&ty.limits(false).into());
    hull.add_wrapped(&results, &Bits::of(&a.bits.ones.xor(&b.bits.ones), &a.bits.known().and(&b.bits.known())));
}

pub(super) fn shift_right<W: Word>(hull: &mut Hull<W>, signed: bool, flags: Flags, a: &Piece<W>, b: &Piece<W>) {
    let ty = hull.ty;
    let exact = flags.contains(Flags::EXACT);
    let most = if exact { a.bits.max_trailing_zeros(ty).min(ty.width - 1) } else { ty.width - 1 };
    let Some(amounts) = b.within(ty, W::small(0), W::small(most.into())) else { return };
    let amounts = amounts.small_span();

    // Shifting further moves a negative number up, towards -1.
    let (for_least, for_greatest) =
        if signed && a.negative { (amounts.lo, amounts.hi) } else { (amounts.hi, amounts.lo) };
    let Interval { lo, hi } = a.values(ty, signed);
    let least = if exact { -(-lo >> for_least) } else { lo >> for_least };
    // The bits shifted in follow from the interval.
    let bits = if amounts.is_point() {
        a.bits.map(|word| word.shr(amounts.lo))
    } else {
        Bits::low_zeros(a.bits.min_trailing_zeros(ty).saturating_sub(amounts.hi))
    };
    hull.add_wrapped(&Interval::new(least, hi >> for_greatest), &bits);
}

pub(super) fn funnel_shift<W: Word>(
    hull: &mut Hull<W>,
    leftwards: bool,
    high: &Piece<W>,
    low: &Piece<W>,
    amounts: &Interval<W>,
) {
    let ty = hull.ty;
    if !amounts.is_point() {
        return hull.add_bits(&Bits::unknown());
    }
    match ty.funnel_amount(&amounts.lo, leftwards) {
        0 => hull.add_pieces([high.clone()]),
        amount if amount == ty.width => hull.add_pieces([low.clone()]),
        amount => hull.add_bits(&Bits {
            zeros: ty.funnel(&high.bits.zeros, &low.bits.zeros, amount),
            ones: ty.funnel(&high.bits.ones, &low.bits.ones, amount),
        }),
    }
}
