//! Rows, with an index per column that is built on first use and shared by all rules.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use crate::solve::Buckets;

/// A column's position, and the hash of a row's value in it.
pub type Column<T> = (usize, fn(&T) -> u64);

/// Rust's tuples have their traits up to this length.
const MOST_COLUMNS: usize = 12;

pub struct Rows<T> {
    rows: Vec<T>,
    indexes: [OnceLock<Arc<Index>>; MOST_COLUMNS],
}

impl<T> Rows<T> {
    pub fn new(rows: Vec<T>) -> Self {
        Self { rows, indexes: Default::default() }
    }

    pub fn all(&self) -> &[T] {
        &self.rows
    }

    pub fn source(&self, column: Option<Column<T>>) -> Source<'_, T> {
        let index = column.map(|(position, hash)| {
            self.indexes[position].get_or_init(|| Arc::new(Index::new(&self.rows.iter().map(hash).collect::<Vec<_>>())))
        });
        Source { rows: &self.rows, index }
    }
}

/// Row numbers by hash. A dense id is its own hash, so for those this is a plain array.
pub struct Index {
    buckets: Buckets<u32>,
    mask: u64,
}

impl Index {
    fn new(hashes: &[u64]) -> Self {
        let mask = (2 * hashes.len()).next_power_of_two() as u64 - 1;
        let entries = hashes.iter().zip(0..).map(|(hash, row)| ((hash & mask) as u32, row));
        Self { buckets: Buckets::new(mask as usize + 1, entries), mask }
    }

    /// The rows that may have this hash.
    #[inline]
    pub fn candidates(&self, hash: u64) -> &[u32] {
        self.buckets.get((hash & self.mask) as u32)
    }
}

/// A finished relation as one clause sees it: through one index, or whole.
pub struct Source<'a, T> {
    pub(super) rows: &'a [T],
    pub(super) index: Option<&'a Arc<Index>>,
}

impl<T> Clone for Source<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Source<'_, T> {}

impl<'a, T> Source<'a, T> {
    /// The rows that may match. The caller compares their columns.
    #[inline]
    pub fn candidates(self, hash: u64) -> impl Iterator<Item = &'a T> {
        let (all, found) = self.index.map_or((self.rows, &[][..]), |index| (&[][..], index.candidates(hash)));
        all.iter().chain(found.iter().map(move |&row| &self.rows[row as usize]))
    }
}

/// A hash that keeps small numbers apart and in order, whatever their type.
#[inline]
pub fn hash(value: &impl Hash) -> u64 {
    let mut hasher = Dense(0);
    value.hash(&mut hasher);
    hasher.finish()
}

struct Dense(u64);

macro_rules! write_as_u64 {
    ($($method:ident $int:ty),*) => {$(
        #[inline]
        fn $method(&mut self, value: $int) {
            self.write_u64(value as u64);
        }
    )*};
}

impl Hasher for Dense {
    write_as_u64!(write_u8 u8, write_u16 u16, write_u32 u32, write_usize usize);
    write_as_u64!(write_i8 i8, write_i16 i16, write_i32 i32, write_i64 i64, write_isize isize);

    #[inline]
    fn write_u64(&mut self, value: u64) {
        self.0 = self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(value);
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u8(byte));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0 ^ (self.0 >> 20) ^ (self.0 >> 40)
    }
}
