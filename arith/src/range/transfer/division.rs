//! Quotients and remainders, worked out on absolute values.

use num_traits::{One, Zero};

use crate::Flags;
use crate::range::bits::Bits;
use crate::range::bounds::Hull;
use crate::range::interval::Interval;
use crate::range::piece::Piece;
use crate::word::{Exact, Word};

pub(super) fn quotient<W: Word>(hull: &mut Hull<W>, signed: bool, flags: Flags, a: &Piece<W>, b: &Piece<W>) {
    let ty = hull.ty;
    let Some(b) = b.nonzero(ty) else { return };
    let (mut dividends, divisors) = (a.magnitudes(ty, signed), b.magnitudes(ty, signed));
    let mut bits = Bits::unknown();
    if flags.contains(Flags::EXACT) {
        // Round the least quotient up.
        dividends.lo = dividends.lo + divisors.hi.clone() - W::Exact::one();
        bits = Bits::low_zeros(a.bits.min_trailing_zeros(ty).saturating_sub(b.bits.max_trailing_zeros(ty)));
    }
    let results = negated_if(signed && a.negative != b.negative, quotients(&dividends, &divisors));
    // The one quotient that does not fit, of the minimum and -1, is undefined behaviour.
    hull.add_wrapped(&results.intersection(&ty.limits(signed).into()), &bits);
}

pub(super) fn remainder<W: Word>(hull: &mut Hull<W>, signed: bool, a: &Piece<W>, b: &Piece<W>) {
    let ty = hull.ty;
    let Some(b) = b.nonzero(ty) else { return };
    let (dividends, divisors) = (a.magnitudes(ty, signed), b.magnitudes(ty, signed));
    if dividends.hi < divisors.lo {
        return hull.add_pieces([a.clone()]);
    }
    let mut results = Interval::new(W::Exact::zero(), dividends.hi.clone().min(divisors.hi.clone() - W::Exact::one()));
    let quotients = quotients(&dividends, &divisors);
    if quotients.is_point() {
        let taken = divisors.map(|divisor| divisor.product(&quotients.lo));
        results = results.intersection(&Interval::new(dividends.lo - taken.hi, dividends.hi - taken.lo));
    }
    // Taking away multiples of the divisor leaves alone the bits below its lowest one.
    let bits = a.bits.keep_low(b.bits.min_trailing_zeros(ty));
    hull.add_wrapped(&negated_if(signed && a.negative, results), &bits);
}

fn quotients<E: Exact>(dividends: &Interval<E>, divisors: &Interval<E>) -> Interval<E> {
    Interval::new(dividends.lo.clone() / divisors.hi.clone(), dividends.hi.clone() / divisors.lo.clone())
}

fn negated_if<E: Exact>(negate: bool, values: Interval<E>) -> Interval<E> {
    if negate { values.mirror(|end| -end.clone()) } else { values }
}
