//! The [`Lattice`] trait and ready-made lattices.
//!
//! | Lattice | Bottom | Join | Top |
//! |---|---|---|---|
//! | `bool` | `false` | or | `true` |
//! | [`Flat<T>`] | no value | equal values stay | any value |
//! | [`BoundedSet<T>`] | `{}` | union, up to a limit | any value |
//! | [`Powerset<T>`], [`BitSet<K>`] | `{}` | union | everything |
//! | a `bitflags` type, by [`flags_lattice!`](crate::flags_lattice) | no flag | union | all flags |
//! | [`Max<T>`] | the least `T` | maximum | the greatest `T` |
//! | `(A, B)`, `(A, B, C)` | all bottom | by component | all top |
//! | [`Map<K, L>`] | every key bottom | by key | every key top |
//! | [`Octagon<V>`] | no point | the least octagon around both | every point |
//! | [`Dual<L>`] | `L`'s top | `L`'s meet | `L`'s bottom |

mod bit_set;
mod bounded_set;
mod dual;
mod flags;
mod flat;
mod map;
mod octagon;
mod ordered;
mod powerset;
mod product;
mod state;

use std::fmt::Debug;

pub use bit_set::BitSet;
pub use bounded_set::{BoundedSet, Member};
pub use dual::Dual;
pub use flat::Flat;
pub use map::Map;
pub use octagon::{Octagon, Signed};
pub use ordered::{Bounded, Max};
pub use powerset::Powerset;
pub use state::State;

/// What a cell holds: a description of everything that *may* happen at one position.
///
/// [`bottom`](Self::bottom) is the optimistic assumption (no value, dead, never null) and [`top`](Self::top) says
/// nothing. `Debug` is how values appear in listings and explanations, so keep it short.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a lattice",
    note = "wrap it, as in `Flat<{Self}>`, `BoundedSet<{Self}>` or `Max<{Self}>`, or implement `Lattice`"
)]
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
    /// short ascending chains among the joins of its results.
    fn round_up(&mut self, thresholds: &Self::Thresholds);

    /// Classic widening, which [`Widening::Classic`](crate::Widening::Classic) asks for. `self` is above `previous`,
    /// the cell's last value. This must never lower `self`, and applied again and again must soon change nothing.
    fn extrapolate(&mut self, previous: &Self, thresholds: &Self::Thresholds) {
        let _ = previous;
        self.round_up(thresholds);
    }
}

/// A lattice of sets, whose members a rule can take with `each` while the set still rises.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set",
    label = "`each` needs a lattice that implements `Members`"
)]
pub trait Members: Lattice {
    /// What it holds.
    type Member: Clone;

    /// The members that `earlier` lacks, or `None` if they cannot be listed, as of top.
    fn members_beyond(&self, earlier: &Self) -> Option<Vec<Self::Member>>;
}

/// A lattice of sets that no join of listed members makes top, so that `each` needs no `else`.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` can overflow, and then has no members to list",
    label = "say what stands for them then: `each member in lattice[key] else members`"
)]
pub trait Unbounded: Members {}

/// Stores `value` and returns whether it differs from what was there: the last line of many a `join`.
pub fn update<T: PartialEq>(place: &mut T, value: T) -> bool {
    let changed = *place != value;
    *place = value;
    changed
}
