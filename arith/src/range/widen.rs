//! Widening by rounding to thresholds.

use ascribe_framework::{Lattice, Widen};

use super::Range;
use super::bounds::Bounds;
use super::interval::Interval;
use crate::Int;
use crate::word::{IntType, Word, with_word};

/// Each constant adds up to three steps to a chain, at each end of each interval.
const MAX_CONSTANTS: usize = 16;

/// The values to which the ends of a [`Range`] are rounded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Thresholds {
    /// Sorted. The limits of the type are implied.
    points: Box<[Int]>,
    hull: Option<Range>,
}

impl Thresholds {
    /// Zero, the signed and unsigned limits of the type, and each of `constants` with its two neighbours.
    ///
    /// Only the first 16 distinct constants of this width count, so give the most relevant first. The default
    /// has no constants.
    pub fn around(width: u16, constants: impl IntoIterator<Item = Int>) -> Self {
        let mut chosen = Vec::new();
        for constant in constants {
            if constant.width() == width && !chosen.contains(&constant) {
                chosen.push(constant);
            }
            if chosen.len() == MAX_CONSTANTS {
                break;
            }
        }
        let mut points: Vec<Int> = chosen
            .iter()
            .flat_map(|constant| [-1, 0, 1].map(|step| constant.wrapping_add(&Int::from_i64(width, step))))
            .collect();
        points.sort_unstable();
        points.dedup();
        Self { points: points.into(), hull: None }
    }

    /// For a cell that so many constants reach that it must not rise once for each. Whatever lies within `hull` is
    /// rounded to that, and no other constant or known bit is kept.
    #[must_use]
    pub fn with_hull(self, hull: Range) -> Self {
        Self { hull: Some(hull), ..self }
    }

    /// Rounds both ends outward. Neither changes sign, so this serves signed and unsigned order alike.
    fn round<W: Word>(&self, ty: &IntType<W>, ends: &Interval<W>) -> Interval<W> {
        let point = |index: usize| self.points.get(index).filter(|point| u32::from(point.width()) == ty.width);
        let below = self.points.partition_point(|point| W::from_int(point) <= ends.lo).checked_sub(1).and_then(point);
        let above = point(self.points.partition_point(|point| W::from_int(point) < ends.hi));
        let limits = Interval::new(ends.lo.and(&ty.sign), ends.hi.or(&ty.signed_max()));
        let nearest = |point: Option<&Int>, limit: &W| point.map_or_else(|| limit.clone(), W::from_int);
        limits.intersection(&Interval::new(nearest(below, &limits.lo), nearest(above, &limits.hi)))
    }
}

/// How many of `known` trailing bits survive. A value shifted right in a loop would else lose them one at a time.
fn kept_low_bits(known: u32, width: u32) -> u32 {
    if known <= 8 || known == width { known } else { 1 << known.ilog2() }
}

/// Rounds both intervals outward and keeps only trailing known bits. A constant stays as it is.
impl Widen for Range {
    type Thresholds = Thresholds;

    fn round_up(&mut self, thresholds: &Thresholds) {
        let Some(width) = self.width() else { return };
        if let Some(hull) = &thresholds.hull {
            self.join(hull);
            if self == hull {
                return;
            }
        }
        *self = with_word!(width, W => {
            let ty = IntType::<W>::new(width);
            let Bounds { unsigned, signed, bits } = self.bounds(&ty);
            let flip = |end: &W| ty.flip_sign(end);
            let kept = if thresholds.hull.is_some() { 0 } else { kept_low_bits(bits.trailing_known(&ty), ty.width) };
            let rounded = Bounds {
                unsigned: thresholds.round(&ty, &unsigned),
                signed: thresholds.round(&ty, &signed.map(flip)).map(flip),
                bits: bits.keep_low(kept),
            };
            // Tightening stays between `self` and `rounded`, so rounding again gives the same.
            Self::from_bounds(&ty, rounded.tightened(&ty))
        });
    }
}
