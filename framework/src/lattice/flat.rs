//! The lattice of constant propagation.

use std::fmt::{self, Debug};

use super::{Lattice, update};

/// No value, exactly one, or any.
///
/// ```
/// use ascribe_framework::{Lattice, lattice::Flat};
///
/// assert_eq!(Flat::Just(2).joined(&Flat::Just(2)), Flat::Just(2));
/// assert_eq!(Flat::Just(2).joined(&Flat::Just(3)), Flat::Any);
/// assert_eq!(Flat::Just(2).zip(&Flat::Just(3), |a, b| a + b), Flat::Just(5));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flat<T> {
    /// No value arrives.
    None,
    /// Only this value arrives.
    Just(T),
    /// Several values may arrive.
    Any,
}

impl<T> Flat<T> {
    /// The value, if there is exactly one.
    pub fn just(&self) -> Option<&T> {
        if let Self::Just(value) = self { Some(value) } else { None }
    }

    /// Lifts a function. The result is monotone whatever the function.
    pub fn map<U>(&self, function: impl FnOnce(&T) -> U) -> Flat<U> {
        match self {
            Self::None => Flat::None,
            Self::Just(value) => Flat::Just(function(value)),
            Self::Any => Flat::Any,
        }
    }

    /// Lifts a function of two values.
    pub fn zip<U, V>(&self, other: &Flat<U>, function: impl FnOnce(&T, &U) -> V) -> Flat<V> {
        match (self, other) {
            (Self::None, _) | (_, Flat::None) => Flat::None,
            (Self::Just(left), Flat::Just(right)) => Flat::Just(function(left, right)),
            _ => Flat::Any,
        }
    }
}

impl<T: Clone + PartialEq + Debug + Send + Sync + 'static> Lattice for Flat<T> {
    const FINITE_HEIGHT: bool = true;

    fn bottom() -> Self {
        Self::None
    }

    fn top() -> Self {
        Self::Any
    }

    fn join(&mut self, other: &Self) -> bool {
        match (&*self, other) {
            (_, Self::None) => false,
            (Self::None, _) => update(self, other.clone()),
            _ => self != other && update(self, Self::Any),
        }
    }

    fn meet(&mut self, other: &Self) -> bool {
        match (&*self, other) {
            (_, Self::Any) => false,
            (Self::Any, _) => update(self, other.clone()),
            _ => self != other && update(self, Self::None),
        }
    }
}

impl<T: Debug> Debug for Flat<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Just(value) => value.fmt(f),
            Self::Any => f.write_str("any"),
        }
    }
}

impl<T: Clone + PartialEq> super::Members for Flat<T>
where
    Self: Lattice,
{
    type Member = T;

    fn members_beyond(&self, earlier: &Self) -> Option<Vec<T>> {
        (!self.is_top()).then(|| self.just().filter(|_| self != earlier).cloned().into_iter().collect())
    }
}
