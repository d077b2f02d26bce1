//! The three components of a range, and the one way to make them tight.

use super::bits::Bits;
use super::interval::Interval;
use super::piece::Piece;
use crate::word::{IntType, Word};

/// The integers that lie in both intervals and have the known bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Bounds<W> {
    pub unsigned: Interval<W>,
    /// Both ends have their sign bit flipped, so that they compare as unsigned words.
    pub signed: Interval<W>,
    pub bits: Bits<W>,
}

/// The non-negative and the negative members of a range.
pub(super) struct Pieces<W>([Option<Piece<W>>; 2]);

impl<W: Word> Pieces<W> {
    /// In unsigned order.
    pub fn iter(&self) -> impl Iterator<Item = &Piece<W>> {
        self.0.iter().flatten()
    }

    /// Visits each piece of `self` with each piece of `other`.
    #[inline]
    pub fn for_each_pair(&self, other: &Self, mut visit: impl FnMut(&Piece<W>, &Piece<W>)) {
        for a in &self.0 {
            for b in &other.0 {
                if let (Some(a), Some(b)) = (a, b) {
                    visit(a, b);
                }
            }
        }
    }
}

impl<W: Word> Bounds<W> {
    pub fn full(ty: &IntType<W>) -> Self {
        let all = Interval::new(W::small(0), ty.mask.clone());
        Self { unsigned: all.clone(), signed: all, bits: Bits::unknown() }
    }

    pub fn constant(ty: &IntType<W>, value: W) -> Self {
        Self::of_piece(ty, Piece::constant(ty, value))
    }

    fn of_piece(ty: &IntType<W>, piece: Piece<W>) -> Self {
        Self { signed: piece.span.map(|end| ty.flip_sign(end)), unsigned: piece.span, bits: piece.bits }
    }

    /// Converts every word.
    pub fn map<V>(&self, convert: impl Fn(&W) -> V) -> Bounds<V> {
        Bounds {
            unsigned: self.unsigned.map(&convert),
            signed: self.signed.map(&convert),
            bits: self.bits.map(&convert),
        }
    }

    pub fn contains(&self, ty: &IntType<W>, value: &W) -> bool {
        self.unsigned.contains(value) && self.signed.contains(&ty.flip_sign(value)) && self.bits.allows(value)
    }

    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        self.unsigned.covers(&other.unsigned) && self.signed.covers(&other.signed) && self.bits.covers(&other.bits)
    }

    /// Componentwise. It is tight if both are.
    #[inline]
    pub fn hull(&self, other: &Self) -> Self {
        Self {
            unsigned: self.unsigned.hull(&other.unsigned),
            signed: self.signed.hull(&other.signed),
            bits: self.bits.hull(&other.bits),
        }
    }

    /// Componentwise, so it need not be tight.
    pub fn intersection(&self, other: &Self) -> Self {
        Self {
            unsigned: self.unsigned.intersection(&other.unsigned),
            signed: self.signed.intersection(&other.signed),
            bits: self.bits.intersection(&other.bits),
        }
    }

    /// The tight bounds with the same members, if there are any.
    pub fn tightened(&self, ty: &IntType<W>) -> Option<Self> {
        let mut hull = Hull::new(ty);
        for half in [Interval::new(W::small(0), ty.signed_max()), Interval::new(ty.sign.clone(), ty.mask.clone())] {
            let signed = self.signed.intersection(&half);
            if !signed.is_empty() {
                let span = signed.map(|end| ty.flip_sign(end)).intersection(&self.unsigned);
                hull.add_pieces(Piece::new(ty, &span, &self.bits));
            }
        }
        hull.finish()
    }

    /// Splits tight bounds by sign.
    #[inline]
    pub fn pieces(&self, ty: &IntType<W>) -> Pieces<W> {
        let Interval { lo, hi } = self.unsigned.clone();
        let negative = ty.is_negative(&lo);
        if negative == ty.is_negative(&hi) {
            return Pieces([Some(Piece { span: Interval::new(lo, hi), bits: self.bits.clone(), negative }), None]);
        }
        // With both signs present, the signed interval's ends are the inner ends of the two pieces.
        let piece = |lo, hi| Some(Piece::between_members(ty, Interval::new(lo, hi), &self.bits));
        Pieces([piece(lo, ty.flip_sign(&self.signed.hi)), piece(ty.flip_sign(&self.signed.lo), hi)])
    }
}

/// Collects sets of integers into the tightest bounds around them all.
///
/// Being tightest makes it monotone: larger sets never give smaller bounds. So a transfer function is monotone
/// whenever the sets that it adds grow with its operands.
pub(super) struct Hull<'a, W> {
    pub ty: &'a IntType<W>,
    bounds: Bounds<W>,
}

impl<'a, W: Word> Hull<'a, W> {
    pub fn new(ty: &'a IntType<W>) -> Self {
        let empty = Interval::new(ty.mask.clone(), W::small(0));
        let bits = Bits { zeros: ty.mask.clone(), ones: ty.mask.clone() };
        Self { ty, bounds: Bounds { unsigned: empty.clone(), signed: empty, bits } }
    }

    #[inline]
    pub fn add_pieces(&mut self, pieces: impl IntoIterator<Item = Piece<W>>) {
        for piece in pieces {
            self.bounds = self.bounds.hull(&Bounds::of_piece(self.ty, piece));
        }
    }

    #[inline]
    pub fn add_constant(&mut self, value: W) {
        self.add_pieces([Piece::constant(self.ty, value)]);
    }

    /// Adds every value that `bits` allows.
    pub fn add_bits(&mut self, bits: &Bits<W>) {
        self.add_span(Interval::new(W::small(0), self.ty.mask.clone()), bits);
    }

    /// Adds the values of an unsigned interval that `bits` allows.
    pub fn add_span(&mut self, mut span: Interval<W>, bits: &Bits<W>) {
        let ty = self.ty;
        if !ty.is_negative(&span.lo) && ty.is_negative(&span.hi) {
            let lo = std::mem::replace(&mut span.lo, ty.sign.clone());
            self.add_pieces(Piece::new(ty, &Interval::new(lo, ty.signed_max()), bits));
        }
        self.add_pieces(Piece::new(ty, &span, bits));
    }

    /// Adds the values from `first` up to `last`, going round through zero if need be, that `bits` allows.
    #[inline]
    pub fn add_arc(&mut self, mut first: W, last: W, bits: &Bits<W>) {
        if first > last {
            let first = std::mem::replace(&mut first, W::small(0));
            self.add_span(Interval::new(first, self.ty.mask.clone()), bits);
        }
        self.add_span(Interval::new(first, last), bits);
    }

    /// Adds what the numbers in `values` wrap to, as far as `bits` allows.
    #[inline]
    pub fn add_wrapped(&mut self, values: &Interval<W::Exact>, bits: &Bits<W>) {
        if values.is_empty() {
            return;
        }
        if values.hi.clone() - values.lo.clone() >= self.ty.mask.to_exact() {
            self.add_bits(bits);
        } else {
            self.add_arc(self.ty.wrap(&values.lo), self.ty.wrap(&values.hi), bits);
        }
    }

    /// The bounds, unless nothing was added.
    #[inline]
    pub fn finish(self) -> Option<Bounds<W>> {
        (!self.bounds.unsigned.is_empty()).then_some(self.bounds)
    }
}
