//! Joins a rule's bindings with the rows of its next clause.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;

use super::index::Source;
use super::meter::{Interrupted, Meter};

/// The bindings that have reached a clause, each with the hash of the values to look up.
pub struct Batch<B>(Vec<(u64, B)>);

impl<B> Default for Batch<B> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<B> Batch<B> {
    #[inline]
    pub fn push(&mut self, hash: u64, binding: B) {
        self.0.push((hash, binding));
    }

    /// Each binding with each row that may match it.
    pub fn join<'a, T>(&'a self, source: &'a Source<'a, T>) -> impl Iterator<Item = (&'a B, u32, &'a T)> {
        self.0
            .iter()
            .flat_map(|(hash, binding)| source.candidates(*hash).map(move |(number, row)| (binding, number, row)))
    }
}

/// A clause of a rule for a row. It meets each pair of a binding and a row once, whichever comes first, which is
/// semi-naive evaluation.
pub struct Join<'a, T, B> {
    arrived: Batch<B>,
    side: Side<'a, T, B>,
}

enum Side<'a, T, B> {
    Finished(Source<'a, T>),
    /// Every row of a growing relation matches. `met` have met all that is `parked`.
    Whole {
        rows: &'a RefCell<Vec<T>>,
        met: usize,
        parked: Vec<B>,
    },
    Indexed {
        rows: &'a RefCell<Vec<T>>,
        met: usize,
        index: Rc<RefCell<GrowingIndex<T>>>,
        parked: HashMap<u64, Vec<B>>,
    },
}

/// The rows of a growing relation by the hash of some columns. All clauses that look up by those share it.
pub(super) struct GrowingIndex<T> {
    hash: fn(&T) -> u64,
    groups: HashMap<u64, Vec<u32>>,
    len: usize,
}

impl<T> GrowingIndex<T> {
    pub fn new(hash: fn(&T) -> u64) -> Self {
        Self { hash, groups: HashMap::new(), len: 0 }
    }

    fn catch_up(&mut self, rows: &[T]) {
        for (number, row) in (self.len as u32..).zip(&rows[self.len..]) {
            self.groups.entry((self.hash)(row)).or_default().push(number);
        }
        self.len = rows.len();
    }
}

impl<'a, T: Clone, B> Join<'a, T, B> {
    pub(super) fn finished(source: Source<'a, T>) -> Self {
        Self { arrived: Batch::default(), side: Side::Finished(source) }
    }

    pub(super) fn growing(rows: &'a RefCell<Vec<T>>, index: Option<Rc<RefCell<GrowingIndex<T>>>>) -> Self {
        let side = match index {
            Some(index) => Side::Indexed { rows, met: 0, index, parked: HashMap::new() },
            None => Side::Whole { rows, met: 0, parked: Vec::new() },
        };
        Self { arrived: Batch::default(), side }
    }

    #[inline]
    pub fn push(&mut self, hash: u64, binding: B) {
        self.arrived.push(hash, binding);
    }

    /// Runs `rest` on each pair that may match and that it has not seen.
    #[inline]
    pub fn advance(
        &mut self,
        meter: &mut Meter<'_>,
        mut rest: impl FnMut(&mut Meter<'_>, &B, u32, &T) -> Result<(), Interrupted>,
    ) -> Result<(), Interrupted> {
        let mut meet =
            |binding: &B, number: u32, row: &T| meter.tick().and_then(|()| rest(meter, binding, number, row));
        let arrived = std::mem::take(&mut self.arrived.0);
        match &mut self.side {
            Side::Finished(source) => {
                for (hash, binding) in arrived {
                    source.candidates(hash).try_for_each(|(number, row)| meet(&binding, number, row))?;
                }
            }
            Side::Whole { rows, met, parked } => {
                let (rows, old) = (rows.borrow(), parked.len());
                parked.extend(arrived.into_iter().map(|(_, binding)| binding));
                for (position, binding) in parked.iter().enumerate() {
                    let first = if position < old { *met } else { 0 };
                    (first as u32..).zip(&rows[first..]).try_for_each(|(number, row)| meet(binding, number, row))?;
                }
                *met = rows.len();
            }
            Side::Indexed { rows, met, index, parked } => {
                let (rows, mut index) = (rows.borrow(), index.borrow_mut());
                index.catch_up(&rows);
                for (number, row) in (*met as u32..).zip(&rows[*met..]) {
                    let mut waiting = parked.get(&(index.hash)(row)).into_iter().flatten();
                    waiting.try_for_each(|binding| meet(binding, number, row))?;
                }
                *met = rows.len();
                for (hash, binding) in arrived {
                    let mut numbers = index.groups.get(&hash).into_iter().flatten();
                    numbers.try_for_each(|&number| meet(&binding, number, &rows[number as usize]))?;
                    parked.entry(hash).or_default().push(binding);
                }
            }
        }
        Ok(())
    }
}
