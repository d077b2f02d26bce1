//! Rows, with an index for each set of columns that is built on first use and shared by all rules.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::HashMap;

use crate::solve::Buckets;

/// A bit for each of some columns, and the hash of a row's values in them.
pub type Columns<T> = (u32, fn(&T) -> u64);

pub struct Rows<T> {
    rows: Vec<T>,
    indexes: Mutex<HashMap<u32, Arc<OnceLock<Arc<Index>>>>>,
}

impl<T> Rows<T> {
    pub fn new(rows: Vec<T>) -> Self {
        Self { rows, indexes: Mutex::default() }
    }

    pub fn all(&self) -> &[T] {
        &self.rows
    }

    pub fn source(&self, columns: Option<Columns<T>>) -> Source<'_, T> {
        let index = columns.map(|(mask, hash)| {
            let place =
                Arc::clone(self.indexes.lock().unwrap_or_else(PoisonError::into_inner).entry(mask).or_default());
            Arc::clone(place.get_or_init(|| Arc::new(Index::new(&self.rows.iter().map(hash).collect::<Vec<_>>()))))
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
    rows: &'a [T],
    index: Option<Arc<Index>>,
}

impl<'a, T> Source<'a, T> {
    /// The rows that may match, with their numbers. The caller compares their columns.
    #[inline]
    pub fn candidates(&self, hash: u64) -> impl Iterator<Item = (u32, &'a T)> {
        let rows = self.rows;
        let (all, found) = self.index.as_ref().map_or((rows, &[][..]), |index| (&[][..], index.candidates(hash)));
        (0..).zip(all).chain(found.iter().map(move |&row| (row, &rows[row as usize])))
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
