//! Lists by dense key, in two arrays.

#[derive(Default)]
pub(crate) struct Buckets<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

/// How many items each key will have.
pub(super) struct Counts(Vec<u32>);

impl Counts {
    pub fn new(keys: usize) -> Self {
        Self(vec![0; keys + 1])
    }

    #[inline]
    pub fn add(&mut self, key: u32) {
        self.0[key as usize + 1] += 1;
    }

    /// The lists are right once each item that was counted has been [put](Buckets::put).
    pub fn into_room<T: Copy + Default>(mut self) -> Buckets<T> {
        // Each start stands one place too high, so that filling moves it to where the next list starts.
        let total = super::order::counts_to_starts(&mut self.0);
        Buckets { starts: self.0, items: vec![T::default(); total as usize] }
    }
}

impl<T: Copy + Default> Buckets<T> {
    /// Groups the entries, whose keys are below `keys`, and keeps their order.
    pub fn new(keys: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut counts = Counts::new(keys);
        entries.clone().for_each(|(key, _)| counts.add(key));
        let mut buckets = counts.into_room();
        entries.for_each(|(key, item)| buckets.put(key, item));
        buckets
    }

    #[inline]
    pub(super) fn put(&mut self, key: u32, item: T) {
        let next = &mut self.starts[key as usize + 1];
        self.items[*next as usize] = item;
        *next += 1;
    }

    #[inline]
    pub fn get(&self, key: u32) -> &[T] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}
