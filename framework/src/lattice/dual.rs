//! A lattice upside down.

use std::fmt::{self, Debug};

use super::Lattice;

/// `L` with its order reversed, which turns a *must* fact into a cell: `Dual<BitSet<Var>>` starts from "every
/// variable" and intersects. `L`'s meet has to be its exact greatest lower bound.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Dual<L>(pub L);

impl<L: Lattice> Lattice for Dual<L> {
    const FINITE_HEIGHT: bool = L::FINITE_HEIGHT;

    fn bottom() -> Self {
        Self(L::top())
    }

    fn top() -> Self {
        Self(L::bottom())
    }

    fn join(&mut self, other: &Self) -> bool {
        self.0.meet(&other.0)
    }

    fn meet(&mut self, other: &Self) -> bool {
        self.0.join(&other.0)
    }
}

impl<L: Debug> Debug for Dual<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
