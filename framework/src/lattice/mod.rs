//! The [`Lattice`] trait and ready-made lattices.

use std::fmt::Debug;

/// What a cell holds: a description of everything that *may* happen at one position.
///
/// [`bottom`](Self::bottom) is the optimistic assumption (no value, dead, never null) and [`top`](Self::top) says
/// nothing. `Debug` is how values appear in listings and explanations, so keep it short.
pub trait Lattice: Clone + PartialEq + Debug + Send + Sync + 'static {
    /// Whether every ascending chain is short. A cycle through such a lattice needs no widening.
    const FINITE_HEIGHT: bool = false;

    /// The least element.
    fn bottom() -> Self;

    /// The greatest element.
    fn top() -> Self;

    /// Raises `self` to the least upper bound of both. Returns whether `self` changed.
    fn join(&mut self, other: &Self) -> bool;

    /// Lowers `self` to what both descriptions allow. Returns whether `self` changed.
    ///
    /// The result must be below both and monotone in both. It may lie below the greatest lower bound where that
    /// loses no concrete value, as when one component of a product tightens another.
    fn meet(&mut self, other: &Self) -> bool;

    /// Whether `self` is at or below `other`.
    fn leq(&self, other: &Self) -> bool {
        !other.clone().join(self)
    }

    /// Whether this is the least element.
    fn is_bottom(&self) -> bool {
        *self == Self::bottom()
    }

    /// Whether this is the greatest element.
    fn is_top(&self) -> bool {
        *self == Self::top()
    }

    /// The join, by value.
    #[must_use]
    fn joined(mut self, other: &Self) -> Self {
        self.join(other);
        self
    }

    /// The meet, by value.
    #[must_use]
    fn met(mut self, other: &Self) -> Self {
        self.meet(other);
        self
    }
}

/// Widening whose result does not depend on the order in which cells are visited.
///
/// Classic widening compares a value with the one before it, so each visiting order has its own answer. Here every
/// value of a cell on a cycle is rounded up, the first too, by a map that ignores the past.
pub trait Widen: Lattice {
    /// The values to round to at one cell.
    type Thresholds: Send + Sync + 'static;

    /// Rounds up. This must be monotone, never lower `self`, change nothing when applied twice, and have only
    /// short ascending chains among its results.
    fn round_up(&mut self, thresholds: &Self::Thresholds);
}
