//! Totally ordered lattices.

use std::fmt::{self, Debug};

use super::{Lattice, update};

impl Lattice for bool {
    const FINITE_HEIGHT: bool = true;

    fn bottom() -> Self {
        false
    }

    fn top() -> Self {
        true
    }

    fn join(&mut self, other: &Self) -> bool {
        update(self, *self | *other)
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, *self & *other)
    }
}

/// A totally ordered type with two ends.
pub trait Bounded: Copy + Ord + Debug + Send + Sync + 'static {
    /// The least value.
    const MIN: Self;
    /// The greatest value.
    const MAX: Self;
}

macro_rules! bounded {
    ($($int:ty)*) => {$(
        impl Bounded for $int {
            const MIN: Self = <$int>::MIN;
            const MAX: Self = <$int>::MAX;
        }
    )*};
}
bounded!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// An upper bound: joining takes the larger. `Dual<Max<T>>` is a lower bound.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Max<T>(pub T);

impl<T: Bounded> Lattice for Max<T> {
    fn bottom() -> Self {
        Self(T::MIN)
    }

    fn top() -> Self {
        Self(T::MAX)
    }

    fn join(&mut self, other: &Self) -> bool {
        update(self, (*self).max(*other))
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, (*self).min(*other))
    }
}

impl<T: Debug> Debug for Max<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
