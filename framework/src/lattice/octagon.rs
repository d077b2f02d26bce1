//! Miné's octagons over the integers.

use std::borrow::Cow;
use std::fmt::{self, Debug};
use std::ops::Neg;

use super::{Lattice, Widen, update};

/// No bound. Any larger sum is rounded up to it, and any below its negative is rounded up to that.
const OPEN: i128 = 1 << 100;

/// A variable or its negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signed<V> {
    /// `v`.
    Plus(V),
    /// `-v`.
    Minus(V),
}

impl<V> Neg for Signed<V> {
    type Output = Self;

    fn neg(self) -> Self {
        match self {
            Self::Plus(variable) => Self::Minus(variable),
            Self::Minus(variable) => Self::Plus(variable),
        }
    }
}

impl<V> Signed<V> {
    fn variable(&self) -> &V {
        let (Self::Plus(variable) | Self::Minus(variable)) = self;
        variable
    }
}

/// The integer points that satisfy bounds of the form `±x ± y <= c`, over variables of any ordered type.
///
/// A variable that no bound names may be anything, and costs nothing. With `n` that are named, a value takes space in
/// `n²` and most operations take time in `n³`. Each result is *closed*, so that every bound is as tight as the others
/// allow, except that of a widening, which might not end otherwise.
///
/// ```
/// use ascribe_framework::Lattice;
/// use ascribe_framework::lattice::Octagon;
/// use ascribe_framework::lattice::Signed::{Minus, Plus};
///
/// let start = Octagon::top().assigned('i', None, 0..=0).assigned('j', None, 10..=10);
/// let next = start.assigned('i', Some(Plus('i')), 1..=1).assigned('j', Some(Plus('j')), -1..=-1);
/// let either = start.joined(&next);
/// assert_eq!(either.most(&[Plus('i'), Plus('j')]), Some(10));
/// assert_eq!(either.most(&[Minus('i'), Minus('j')]), Some(-10));
/// assert!(either.assuming(&[Plus('j')], 8).is_bottom());
/// ```
#[derive(Clone)]
pub struct Octagon<V>(Option<Matrix<V>>);

#[derive(Clone)]
struct Matrix<V> {
    /// In order. Variable `k` is term `2k`, and its negative is term `2k + 1`.
    variables: Vec<V>,
    /// By row and column, the most that the row's term less the column's can be.
    bounds: Vec<i128>,
    is_closed: bool,
}

fn sum(one: i128, other: i128) -> i128 {
    if one == OPEN || other == OPEN { OPEN } else { (one + other).clamp(-OPEN, OPEN) }
}

impl<V: Clone + Ord> Matrix<V> {
    fn size(&self) -> usize {
        2 * self.variables.len()
    }

    fn at(&self, row: usize, column: usize) -> i128 {
        self.bounds[row * self.size() + column]
    }

    fn term(&self, term: &Signed<V>) -> Option<usize> {
        Some(2 * self.variables.binary_search(term.variable()).ok()? + usize::from(matches!(term, Signed::Minus(_))))
    }

    /// Over other variables, of which new ones are free.
    fn over(&self, variables: Vec<V>) -> Self {
        let places = variables.iter().map(|variable| self.variables.binary_search(variable).ok());
        let terms: Vec<_> = places.flat_map(|place| [0, 1].map(|sign| Some(2 * place? + sign))).enumerate().collect();
        let bound = |row: (usize, Option<usize>), column: (usize, Option<usize>)| match row.1.zip(column.1) {
            _ if row.0 == column.0 => 0,
            old => old.map_or(OPEN, |(row, column)| self.at(row, column)),
        };
        let bounds = terms.iter().flat_map(|&row| terms.iter().map(move |&column| bound(row, column))).collect();
        Self { variables, bounds, is_closed: self.is_closed }
    }

    fn with<'a>(&'a self, more: impl IntoIterator<Item = &'a V>) -> Self {
        let mut variables: Vec<_> = self.variables.iter().chain(more).cloned().collect();
        variables.sort_unstable();
        variables.dedup();
        self.over(variables)
    }

    fn without_free_variables(self) -> Self {
        let is_bounded = |term: usize| (0..self.size()).any(|other| other != term && self.at(term, other) != OPEN);
        let kept =
            self.variables.iter().enumerate().filter(|&(place, _)| is_bounded(2 * place) || is_bounded(2 * place + 1));
        let kept: Vec<_> = kept.map(|(_, variable)| variable.clone()).collect();
        if kept.len() == self.variables.len() { self } else { self.over(kept) }
    }

    /// Bounds one term less another, in both of its spellings.
    fn limit(&mut self, row: usize, column: usize, bound: i128) {
        for place in [row * self.size() + column, (column ^ 1) * self.size() + (row ^ 1)] {
            self.bounds[place] = self.bounds[place].min(bound.clamp(-OPEN, OPEN));
        }
        self.is_closed = false;
    }

    /// The tight closure of Bagnara, Hill and Zaffanella: shortest paths, even bounds on `2x`, and sums of those.
    fn closed(mut self) -> Option<Self> {
        let size = self.size();
        let pairs = || (0..size).flat_map(move |row| (0..size).map(move |column| (row, column)));
        for (via, (row, column)) in (0..size).flat_map(|via| pairs().map(move |pair| (via, pair))) {
            self.bounds[row * size + column] = self.at(row, column).min(sum(self.at(row, via), self.at(via, column)));
        }
        let halves: Vec<_> = (0..size)
            .map(|term| self.at(term, term ^ 1))
            .map(|twice| if twice == OPEN { OPEN } else { twice >> 1 })
            .collect();
        for (row, column) in pairs() {
            self.bounds[row * size + column] = self.at(row, column).min(sum(halves[row], halves[column ^ 1]));
        }
        self.is_closed = true;
        (0..size).all(|term| self.at(term, term) >= 0).then(|| self.without_free_variables())
    }

    /// Combines the bounds of two over the variables of both.
    fn zip(&self, other: &Self, combine: impl Fn(i128, i128) -> i128) -> Self {
        let mut result = self.with(&other.variables);
        let theirs = other.over(result.variables.clone());
        result.bounds.iter_mut().zip(theirs.bounds).for_each(|(ours, theirs)| *ours = combine(*ours, theirs));
        result
    }
}

impl<V: Clone + Ord> Octagon<V> {
    fn closure(&self) -> Option<Cow<'_, Matrix<V>>> {
        let matrix = self.0.as_ref()?;
        if matrix.is_closed { Some(Cow::Borrowed(matrix)) } else { matrix.clone().closed().map(Cow::Owned) }
    }

    /// The variables that have a bound.
    pub fn variables(&self) -> &[V] {
        self.0.as_ref().map_or(&[], |matrix| &matrix.variables)
    }

    /// The most that a sum of one or two terms can be; `None` if it has no bound, or there is no point.
    ///
    /// # Panics
    /// With another number of terms.
    pub fn most(&self, terms: &[Signed<V>]) -> Option<i128> {
        let (matrix, (first, last)) = (self.closure()?, ends(terms));
        if terms.len() == 2 && first.clone() == -last.clone() {
            return Some(0);
        }
        let bound = Some(matrix.at(matrix.term(first)?, matrix.term(last)? ^ 1)).filter(|&bound| bound != OPEN)?;
        Some(if terms.len() == 1 { bound >> 1 } else { bound })
    }

    /// The points at which a sum of one or two terms is at most `bound`.
    ///
    /// # Panics
    /// With another number of terms.
    #[must_use]
    pub fn assuming(&self, terms: &[Signed<V>], bound: i128) -> Self {
        let (first, last) = ends(terms);
        Self(self.0.as_ref().and_then(|matrix| {
            let mut matrix = matrix.with([first.variable(), last.variable()]);
            let (row, column) = (matrix.term(first)?, matrix.term(last)? ^ 1);
            matrix.limit(row, column, if terms.len() == 1 { bound.saturating_mul(2) } else { bound });
            matrix.closed()
        }))
    }

    /// With any value for each variable that `keep` turns down.
    #[must_use]
    pub fn retaining(&self, keep: impl Fn(&V) -> bool) -> Self {
        let kept = |matrix: Cow<'_, Matrix<V>>| {
            matrix.over(matrix.variables.iter().filter(|variable| keep(variable)).cloned().collect())
        };
        Self(self.closure().map(kept).map(Matrix::without_free_variables))
    }

    /// With any value for a variable.
    #[must_use]
    pub fn forgetting(&self, variable: &V) -> Self {
        self.retaining(|other| other != variable)
    }

    /// After `variable = from + c` for any `c` in the range, or `variable = c` without `from`. That may name the
    /// variable itself.
    #[must_use]
    pub fn assigned(&self, variable: V, from: Option<Signed<V>>, constant: std::ops::RangeInclusive<i128>) -> Self {
        let (low, high, term) = (*constant.start(), *constant.end(), Signed::Plus(variable.clone()));
        let Some(from) = from else {
            return self
                .forgetting(&variable)
                .assuming(std::slice::from_ref(&term), high)
                .assuming(&[-term], low.saturating_neg());
        };
        if *from.variable() != variable {
            let fresh = self.forgetting(&variable).assuming(&[term.clone(), -from.clone()], high);
            return fresh.assuming(&[-term, from], low.saturating_neg());
        }
        let Some(old) = self.closure().filter(|_| low <= high) else { return Self(None) };
        let (mut new, Some(plus)) = (old.clone().into_owned(), old.term(&term)) else {
            return Self(Some(old.into_owned()));
        };
        let source =
            |term: usize| if term / 2 == plus / 2 && matches!(from, Signed::Minus(_)) { term ^ 1 } else { term };
        let rise = |term: usize| {
            if term == plus {
                high
            } else if term == plus ^ 1 {
                low.saturating_neg()
            } else {
                0
            }
            .clamp(-OPEN, OPEN)
        };
        for (row, column) in (0..old.size())
            .flat_map(|row| (0..old.size()).map(move |column| (row, column)))
            .filter(|(row, column)| row != column)
        {
            new.bounds[row * old.size() + column] =
                sum(old.at(source(row), source(column)), sum(rise(row), rise(column ^ 1)));
        }
        Self(new.closed())
    }
}

fn ends<V>(terms: &[Signed<V>]) -> (&Signed<V>, &Signed<V>) {
    match terms {
        [only] => (only, only),
        [first, last] => (first, last),
        _ => panic!("an octagon bounds one or two terms, not {}", terms.len()),
    }
}

impl<V: PartialEq> PartialEq for Octagon<V> {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(|octagon| octagon.0.as_ref().map(|matrix| (&matrix.variables, &matrix.bounds)));
        ours == theirs
    }
}

impl<V: Clone + Ord + Debug + Send + Sync + 'static> Lattice for Octagon<V> {
    fn bottom() -> Self {
        Self(None)
    }

    fn top() -> Self {
        Self(Some(Matrix { variables: Vec::new(), bounds: Vec::new(), is_closed: true }))
    }

    fn join(&mut self, other: &Self) -> bool {
        let Some(theirs) = other.closure() else { return false };
        let joined = self.0.as_ref().map_or_else(|| theirs.clone().into_owned(), |ours| ours.zip(&theirs, i128::max));
        update(self, Self(Some(joined.without_free_variables())))
    }

    fn meet(&mut self, other: &Self) -> bool {
        let both = self.0.as_ref().zip(other.0.as_ref());
        update(self, Self(both.and_then(|(ours, theirs)| ours.zip(theirs, i128::min).closed())))
    }
}

impl<V: Clone + Ord + Debug + Send + Sync + 'static> Widen for Octagon<V> {
    /// The bounds that a sum may be rounded up to, in any order. A bound on one variable goes by them too.
    type Thresholds = Vec<i128>;

    fn round_up(&mut self, thresholds: &Vec<i128>) {
        let Some(mut matrix) = self.0.take() else { return };
        let size = matrix.size();
        for (place, bound) in matrix.bounds.iter_mut().enumerate().filter(|(place, _)| place / size != place % size) {
            let scale = if place / size == (place % size) ^ 1 { 2 } else { 1 };
            let above = thresholds
                .iter()
                .map(|threshold| threshold.saturating_mul(scale))
                .filter(|threshold| threshold >= bound);
            *bound = above.fold(OPEN, i128::min);
        }
        self.0 = Some(Matrix { is_closed: false, ..matrix }.without_free_variables());
    }

    /// Keeps each bound that has not risen, and rounds up the others.
    fn extrapolate(&mut self, previous: &Self, thresholds: &Vec<i128>) {
        let mut rounded = self.clone();
        rounded.round_up(thresholds);
        if let (Some(now), Some(before), Some(rounded)) = (&self.0, &previous.0, &rounded.0) {
            let stable = now.zip(before, |now, before| if now <= before { before } else { OPEN });
            self.0 = Some(Matrix { is_closed: false, ..stable.zip(rounded, i128::min) }.without_free_variables());
        }
    }
}

impl<V: Debug> Debug for Octagon<V> {
    /// Only the bounds that those on single variables do not imply.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Matrix { variables, bounds, .. }) = &self.0 else { return f.write_str("no point") };
        let (size, mut list) = (2 * variables.len(), f.debug_set());
        let at = |row: usize, column: usize| bounds[row * size + column];
        for (first, second) in (0..size).flat_map(|first| (first..size).map(move |second| (first, second))) {
            let (bound, name, sign) = (at(first, second ^ 1), &variables[first / 2], ["", "-"][first % 2]);
            if first == second && bound != OPEN {
                list.entry(&format_args!("{sign}{name:?} <= {}", bound >> 1));
            } else if first / 2 != second / 2 && sum(bound, bound) < sum(at(first, first ^ 1), at(second, second ^ 1)) {
                list.entry(&format_args!(
                    "{sign}{name:?} {} {:?} <= {bound}",
                    ["+", "-"][second % 2],
                    variables[second / 2]
                ));
            }
        }
        list.finish()
    }
}
