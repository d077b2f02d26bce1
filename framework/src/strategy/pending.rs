//! A set of ranks that finds its next member quickly.

/// Bits in a tree of fan-out 64.
pub(super) struct Pending {
    words: Vec<u64>,
    /// The words that are not zero, unless there are too few to need an index.
    above: Option<Box<Pending>>,
}

impl Pending {
    pub fn new(len: usize) -> Self {
        let words = len / 64 + 1;
        Self { words: vec![0; words], above: (words > 1).then(|| Box::new(Self::new(words))) }
    }

    #[inline(always)]
    pub fn insert(&mut self, rank: usize) {
        let word = &mut self.words[rank / 64];
        if std::mem::replace(word, *word | 1 << (rank % 64)) == 0 {
            self.note(rank / 64, true);
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, rank: usize) {
        let word = &mut self.words[rank / 64];
        *word &= !(1 << (rank % 64));
        if *word == 0 {
            self.note(rank / 64, false);
        }
    }

    #[inline(never)]
    fn note(&mut self, word: usize, has_members: bool) {
        match &mut self.above {
            Some(above) if has_members => above.insert(word),
            Some(above) => above.remove(word),
            None => {}
        }
    }

    /// The least member that is at least `from`, which is at most the length.
    #[inline(always)]
    pub fn next(&self, from: usize) -> Option<usize> {
        match self.words[from / 64] >> (from % 64) {
            0 => self.first_from_word(from / 64 + 1),
            rest => Some(from + rest.trailing_zeros() as usize),
        }
    }

    #[inline(never)]
    fn first_from_word(&self, word: usize) -> Option<usize> {
        let word = self.above.as_ref()?.next(word)?;
        Some(64 * word + self.words[word].trailing_zeros() as usize)
    }
}
