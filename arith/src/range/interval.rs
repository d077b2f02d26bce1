//! Closed intervals of words or of mathematical integers.

/// The values from `lo` to `hi` inclusive. It is empty if `lo` is greater.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Interval<T> {
    pub lo: T,
    pub hi: T,
}

impl<T: Clone + Ord> Interval<T> {
    pub fn new(lo: T, hi: T) -> Self {
        Self { lo, hi }
    }

    pub fn point(value: T) -> Self {
        Self::new(value.clone(), value)
    }

    pub fn is_empty(&self) -> bool {
        self.lo > self.hi
    }

    pub fn is_point(&self) -> bool {
        self.lo == self.hi
    }

    pub fn contains(&self, value: &T) -> bool {
        self.lo <= *value && *value <= self.hi
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.lo <= other.lo && other.hi <= self.hi
    }

    pub fn hull(&self, other: &Self) -> Self {
        Self::new((&self.lo).min(&other.lo).clone(), (&self.hi).max(&other.hi).clone())
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self::new((&self.lo).max(&other.lo).clone(), (&self.hi).min(&other.hi).clone())
    }

    /// The image under a function that preserves order on this interval.
    pub fn map<U>(&self, function: impl Fn(&T) -> U) -> Interval<U> {
        Interval { lo: function(&self.lo), hi: function(&self.hi) }
    }

    /// The image under a function that reverses order on this interval.
    pub fn mirror<U>(&self, function: impl Fn(&T) -> U) -> Interval<U> {
        Interval { lo: function(&self.hi), hi: function(&self.lo) }
    }
}

impl<T> From<(T, T)> for Interval<T> {
    fn from((lo, hi): (T, T)) -> Self {
        Self { lo, hi }
    }
}
