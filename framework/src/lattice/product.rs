//! Tuples, joined component by component.

use super::Lattice;

macro_rules! product {
    ($($component:ident $index:tt),*) => {
        impl<$($component: Lattice),*> Lattice for ($($component,)*) {
            const FINITE_HEIGHT: bool = $($component::FINITE_HEIGHT)&*;

            fn bottom() -> Self {
                ($($component::bottom(),)*)
            }

            fn top() -> Self {
                ($($component::top(),)*)
            }

            fn join(&mut self, other: &Self) -> bool {
                $(self.$index.join(&other.$index))|*
            }

            fn meet(&mut self, other: &Self) -> bool {
                $(self.$index.meet(&other.$index))|*
            }
        }
    };
}
product!(A 0, B 1);
product!(A 0, B 1, C 2);
product!(A 0, B 1, C 2, D 3);
