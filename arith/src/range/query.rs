//! Questions about the members of a range.

use ascribe_framework::Lattice;

use super::Range;
use crate::Int;
use crate::word::{IntType, Word, with_word};

impl Range {
    /// Whether `value` is a member. A range of another width is read as top.
    pub fn contains(&self, value: &Int) -> bool {
        !self.is_bottom()
            && with_word!(value.width(), W => {
                let ty = IntType::new(value.width());
                self.bounds(&ty).contains(&ty, &W::from_int(value))
            })
    }

    /// The member, if there is exactly one.
    #[inline]
    pub fn as_constant(&self) -> Option<Int> {
        let width = self.width()?;
        with_word!(width, W => {
            let unsigned = self.bounds(&IntType::<W>::new(width)).unsigned;
            unsigned.is_point().then(|| unsigned.lo.to_int(width))
        })
    }

    /// The members in unsigned order. Gives `None` for top, and if there are more than `limit`.
    pub fn enumerate(&self, limit: usize) -> Option<Vec<Int>> {
        let Some(width) = self.width() else {
            return self.is_bottom().then(Vec::new);
        };
        with_word!(width, W => {
            let ty = IntType::<W>::new(width);
            let pieces = self.pieces(&ty);
            let count = pieces.iter().map(|piece| piece.count(&ty)).fold(0, u64::saturating_add);
            (count < u64::MAX && count <= limit as u64)
                .then(|| pieces.iter().flat_map(|piece| piece.members(&ty)).map(|member| ty.int(&member)).collect())
        })
    }

    /// The least and the greatest member in unsigned order. Gives `None` for bottom.
    pub fn unsigned_bounds(&self, width: u16) -> Option<(Int, Int)> {
        (!self.is_bottom()).then(|| {
            with_word!(width, W => {
                let unsigned = self.bounds(&IntType::<W>::new(width)).unsigned;
                (unsigned.lo.to_int(width), unsigned.hi.to_int(width))
            })
        })
    }

    /// The least and the greatest member in signed order. Gives `None` for bottom.
    pub fn signed_bounds(&self, width: u16) -> Option<(Int, Int)> {
        (!self.is_bottom()).then(|| {
            with_word!(width, W => {
                let ty = IntType::<W>::new(width);
                let signed = self.bounds(&ty).signed.map(|end| ty.int(&ty.flip_sign(end)));
                (signed.lo, signed.hi)
            })
        })
    }

    /// The bits that are clear in every member, and those that are set in every member. Of bottom, all are both.
    pub fn known_bits(&self, width: u16) -> (Int, Int) {
        if self.is_bottom() {
            return (Int::unsigned_max(width), Int::unsigned_max(width));
        }
        with_word!(width, W => {
            let bits = self.bounds(&IntType::<W>::new(width)).bits;
            (bits.zeros.to_int(width), bits.ones.to_int(width))
        })
    }

    /// The shortest half-open wrapping range around both intervals' intersection, as a `range` attribute takes it.
    ///
    /// Gives `None` if that would be empty or full.
    pub fn to_wrapped(&self) -> Option<(Int, Int)> {
        let width = self.width()?;
        // The intersection has two gaps at most, and each interval leaves out one of them.
        let (first, last) = [self.unsigned_bounds(width)?, self.signed_bounds(width)?]
            .into_iter()
            .min_by_key(|(first, last)| last.wrapping_sub(first))?;
        let end = last.wrapping_add(&Int::new(width, 1));
        (first != end).then_some((first, end))
    }
}
