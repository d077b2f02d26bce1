//! The edge functions of linear constant propagation.

use ascribe_framework::Lattice;
use ascribe_framework::lattice::Flat;

use super::EdgeFunction;

/// `x ↦ factor * x + term`, modulo 2⁶⁴ and so modulo any narrower width too. `Flat<Line>` is an [`EdgeFunction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the formula says it")]
pub struct Line {
    pub factor: u64,
    pub term: u64,
}

impl Line {
    fn at(self, x: u64) -> u64 {
        self.factor.wrapping_mul(x).wrapping_add(self.term)
    }
}

impl EdgeFunction for Flat<Line> {
    type Value = Flat<u64>;

    fn identity() -> Self {
        Self::Just(Line { factor: 1, term: 0 })
    }

    fn then(&self, next: &Self) -> Self {
        match next {
            Self::Just(Line { factor: 0, .. }) if !self.is_bottom() => *next,
            _ => self.zip(next, |first, next| Line {
                factor: first.factor.wrapping_mul(next.factor),
                term: next.at(first.term),
            }),
        }
    }

    fn apply(&self, value: &Flat<u64>) -> Flat<u64> {
        match *self {
            Self::Just(Line { factor: 0, term }) if !value.is_bottom() => Flat::Just(term),
            _ => self.zip(value, |line, &x| line.at(x)),
        }
    }
}
