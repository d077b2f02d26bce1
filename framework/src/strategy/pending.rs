//! A set of ranks that finds its next member quickly.

/// Bits in a tree of fan-out 64. A bit above the first level says that a word below it is not zero.
pub(super) struct Pending(Vec<Vec<u64>>);

impl Pending {
    pub fn new(mut len: usize) -> Self {
        let mut levels = Vec::new();
        while levels.is_empty() || len > 1 {
            len = len.div_ceil(64);
            levels.push(vec![0; len + 1]);
        }
        Self(levels)
    }

    #[inline]
    pub fn insert(&mut self, mut rank: usize) {
        for level in &mut self.0 {
            let word = &mut level[rank / 64];
            let was_empty = *word == 0;
            *word |= 1 << (rank % 64);
            if !was_empty {
                break;
            }
            rank /= 64;
        }
    }

    #[inline]
    pub fn remove(&mut self, mut rank: usize) {
        for level in &mut self.0 {
            let word = &mut level[rank / 64];
            *word &= !(1 << (rank % 64));
            if *word != 0 {
                break;
            }
            rank /= 64;
        }
    }

    /// The least member that is at least `from`.
    #[inline]
    pub fn next(&self, mut from: usize) -> Option<usize> {
        for (height, level) in self.0.iter().enumerate() {
            let above = level[from / 64] >> (from % 64);
            if above != 0 {
                let found = from + above.trailing_zeros() as usize;
                let below = self.0[..height].iter().rev();
                return Some(below.fold(found, |word, level| word * 64 + level[word].trailing_zeros() as usize));
            }
            from = from / 64 + 1;
        }
        None
    }
}
