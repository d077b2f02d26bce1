//! A cell's two bounds.

use super::Lattice;

/// What is known of a position, and what is assumed of it. The truth lies between.
///
/// A solve raises `assumed` from bottom. At a fixpoint of all rules the assumption has proved itself; if the solve is
/// cut short, only `known` may be used.
///
/// ```
/// use ascribe_framework::lattice::{Max, State};
///
/// let mut size = State::new(Max(100_u32));
/// size.assume(&Max(8));
/// assert_eq!((size.clone().optimistic_fixpoint(), size.pessimistic_fixpoint()), (Max(8), Max(100)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State<L> {
    known: L,
    assumed: L,
}

impl<L: Lattice> State<L> {
    /// The most optimistic state under a known bound.
    pub fn new(known: L) -> Self {
        Self { known, assumed: L::bottom() }
    }

    /// The upper bound that holds whatever the rules find.
    pub fn known(&self) -> &L {
        &self.known
    }

    /// What has been found possible so far.
    pub fn assumed(&self) -> &L {
        &self.assumed
    }

    /// Admits that `value` is possible, as far as the known bound allows. Returns whether the assumption changed.
    pub fn assume(&mut self, value: &L) -> bool {
        self.assumed.join(&value.clone().met(&self.known))
    }

    /// Whether the assumption can rise no further.
    pub fn is_at_fixpoint(&self) -> bool {
        self.known.leq(&self.assumed)
    }

    /// Accepts the assumption.
    pub fn optimistic_fixpoint(self) -> L {
        self.assumed
    }

    /// Gives the assumption up.
    pub fn pessimistic_fixpoint(self) -> L {
        self.known
    }
}
