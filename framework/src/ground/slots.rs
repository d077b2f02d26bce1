//! Sets of keys, and maps from keys to slots whose size follows the keys that they hold.

/// The slot of the shared top.
pub(crate) const TOP: u32 = 0;
/// A key that is never covered, which rules use for "anything".
const NOWHERE: u32 = u32::MAX;
/// Stands for all keys, in `cover name[..]` and `widen name[..]`.
pub const EVERY_KEY: u32 = u32::MAX - 2;

/// A bit for each key.
#[derive(Clone, Default)]
pub(crate) struct KeySet {
    words: Vec<u32>,
    /// Whether [`EVERY_KEY`] is among them, which has no bit.
    pub has_every_key: bool,
}

impl KeySet {
    #[inline]
    pub fn insert(&mut self, key: u32) {
        match self.words.get_mut(key as usize / 32) {
            Some(word) => *word |= 1 << (key % 32),
            None => self.insert_beyond(key),
        }
    }

    #[cold]
    fn insert_beyond(&mut self, key: u32) {
        if key == EVERY_KEY {
            self.has_every_key = true;
        } else {
            self.words.resize((key as usize / 32 + 1).next_multiple_of(32), 0);
            self.insert(key);
        }
    }

    #[inline]
    pub fn contains(&self, key: u32) -> bool {
        self.words.get(key as usize / 32).is_some_and(|word| word >> (key % 32) & 1 == 1)
    }

    pub fn add_all(&mut self, other: &Self) {
        self.words.resize(self.words.len().max(other.words.len()), 0);
        self.words.iter_mut().zip(&other.words).for_each(|(own, other)| *own |= other);
        self.has_every_key |= other.has_every_key;
    }

    pub fn len(&self) -> u32 {
        self.words.iter().map(|word| word.count_ones()).sum()
    }

    /// The keys in rising order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        ones(self.words.iter().copied())
    }
}

fn ones(words: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    let nonzero = |word: u32| (word != 0).then_some(word);
    (0..).zip(words).flat_map(move |(position, word)| {
        let rests = std::iter::successors(nonzero(word), move |rest| nonzero(rest & (rest - 1)));
        rests.map(move |rest| 32 * position + rest.trailing_zeros())
    })
}

/// The bits of 32 keys, and how many slots come before theirs.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    bits: u32,
    before: u32,
}

/// Slots by key.
#[derive(Clone)]
pub(crate) enum Slots {
    /// [`TOP`], which all other keys have, and then a slot for each key of a fixed set. Most lattices are about a small
    /// share of the values, and an array over all would cost more than their cells.
    Packed { words: Vec<Word>, slots: Vec<u32> },
    /// For a lattice that covers every key. Those without a slot of their own share `rest`.
    Open { slots: Vec<u32>, rest: u32 },
}

impl Default for Slots {
    fn default() -> Self {
        Self::packed(&KeySet::default(), Vec::new())
    }
}

impl Slots {
    pub fn packed(keys: &KeySet, mut slots: Vec<u32>) -> Self {
        slots.insert(0, TOP);
        let mut count = 1;
        let word = |&bits: &u32| {
            let before = count;
            count += bits.count_ones();
            Word { bits, before }
        };
        Self::Packed { words: keys.words.iter().map(word).collect(), slots }
    }

    /// The same slots for `keys`, and `rest` for all others.
    pub fn opened(&self, keys: impl Iterator<Item = u32>, rest: u32) -> Self {
        let mut open = Self::Open { slots: Vec::new(), rest };
        keys.for_each(|key| open.set(key, self.get(key)));
        open
    }

    #[inline(always)]
    pub fn get(&self, key: u32) -> u32 {
        match self {
            Self::Packed { words, slots } => slots[position(words, key)],
            Self::Open { slots, rest } => {
                slots.get(key as usize).copied().unwrap_or(if key == NOWHERE { TOP } else { *rest })
            }
        }
    }

    /// Puts in place of each key its slot, counted from `base`.
    pub fn replace_all<'a>(&self, keys: impl Iterator<Item = &'a mut u32>, base: u32) {
        match self {
            Self::Packed { words, slots } => keys.for_each(|key| *key = base + slots[position(words, *key)]),
            Self::Open { .. } => keys.for_each(|key| *key = base + self.get(*key)),
        }
    }

    /// Packed slots take no new key.
    #[inline]
    pub fn set(&mut self, key: u32, slot: u32) {
        match self {
            Self::Packed { words, slots } => {
                assert_ne!(position(words, key), 0, "the key has a slot");
                slots[position(words, key)] = slot;
            }
            Self::Open { slots, rest } => {
                if key as usize >= slots.len() {
                    slots.resize((key as usize + 1).next_multiple_of(1024), *rest);
                }
                slots[key as usize] = slot;
            }
        }
    }

    /// The slot of the keys that have none of their own.
    pub fn rest(&self) -> u32 {
        if let Self::Open { rest, .. } = *self { rest } else { TOP }
    }

    /// The keys that have a slot of their own, in order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        let (words, packed, open) = match self {
            Self::Packed { words, slots } => (&words[..], &slots[1..], &[][..]),
            Self::Open { slots, .. } => (&[][..], &[][..], &slots[..]),
        };
        let packed = ones(words.iter().map(|word| word.bits)).zip(packed.iter().copied());
        packed.chain((0..).zip(open.iter().copied())).filter(|&(_, slot)| slot != TOP && slot != self.rest())
    }
}

/// Zero for a key that is not in the set. Whether it is cannot be predicted, so this does not branch on that.
#[inline(always)]
fn position(words: &[Word], key: u32) -> usize {
    let Some(&Word { bits, before }) = words.get(key as usize / 32) else { return 0 };
    let up_to_key = bits << (31 - key % 32);
    ((before + (up_to_key << 1).count_ones()) * (up_to_key >> 31)) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_slots_find_each_key_and_no_other() {
        let (all, mut keys) = ([0, 1, 31, 32, 63, 64, 1023, 1024, 70_000], KeySet::default());
        all.into_iter().rev().chain([EVERY_KEY]).for_each(|key| keys.insert(key));
        assert!(keys.iter().eq(all) && keys.has_every_key);

        let slots = Slots::packed(&keys, all.map(|key| key + 1).to_vec());
        assert!(slots.iter().eq(all.map(|key| (key, key + 1))));
        for key in (0..72_000).chain([NOWHERE]) {
            assert_eq!(slots.get(key), if all.contains(&key) { key + 1 } else { TOP });
        }
    }
}
