//! Sets of named flags.

/// Makes each `bitflags` type the lattice of its subsets.
#[macro_export]
macro_rules! flags_lattice {
    ($($flags:ty),*) => {$(
        impl $crate::Lattice for $flags {
            const FINITE_HEIGHT: bool = true;

            fn bottom() -> Self {
                Self::empty()
            }

            fn top() -> Self {
                Self::all()
            }

            fn join(&mut self, other: &Self) -> bool {
                $crate::lattice::update(self, *self | *other)
            }

            fn meet(&mut self, other: &Self) -> bool {
                $crate::lattice::update(self, *self & *other)
            }
        }
    )*};
}
