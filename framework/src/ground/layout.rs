//! Which slot of a store holds what.
//!
//! Slot 0 is a top that all keys without a bound or a rule share. Known bounds follow, then the cells that are solved.
//! A key with one channel and no bound has a single slot, which is both the channel and the cell.

use hashbrown::HashMap;

use super::Channel;

/// The slot of the shared top.
pub(crate) const TOP: u32 = 0;
const COVERED: u32 = u32::MAX;
/// A key that is never covered, which rules use for "anything".
const NOWHERE: u32 = u32::MAX;
/// Stands for all keys, in `cover name[..]` and `widen name[..]`.
pub const EVERY_KEY: u32 = u32::MAX - 2;

/// One of a key's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Cell,
    Known,
    Channel(usize),
}

/// Slots by key, and the one that all further keys share: [`TOP`], or a bottom if every key is covered.
#[derive(Clone, Default)]
pub(crate) struct Slots(Vec<u32>, u32);

impl Slots {
    #[inline]
    pub fn get(&self, key: u32) -> u32 {
        self.0.get(key as usize).copied().unwrap_or(if key == NOWHERE { TOP } else { self.1 })
    }

    #[inline]
    pub fn entry(&mut self, key: u32) -> &mut u32 {
        if key as usize >= self.0.len() {
            self.0.resize((key as usize + 1).next_multiple_of(1024), self.1);
        }
        &mut self.0[key as usize]
    }

    /// The keys that have a slot of their own.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..).zip(self.0.iter().copied()).filter(|&(_, slot)| slot != TOP && slot != self.1)
    }
}

pub(crate) struct Layout {
    pub cells: Slots,
    pub known: Slots,
    /// The lattice's own channel comes first.
    pub channels: Vec<(Channel, Slots)>,
    /// The slots before this one never change.
    pub first_solved: u32,
    /// The key of each slot from `first_solved` on.
    keys: Vec<u32>,
    /// The further keys that share a slot, since a cycle of copies makes their cells equal.
    sharers: HashMap<u32, Vec<u32>>,
    pub covers_all: bool,
}

impl Default for Layout {
    fn default() -> Self {
        let channels = vec![(None, Slots::default())];
        let (cells, known, keys, sharers) = Default::default();
        Self { cells, known, channels, first_solved: TOP + 1, keys, sharers, covers_all: false }
    }
}

impl Layout {
    pub fn channel(&self, channel: Channel) -> Option<usize> {
        self.channels.iter().position(|(name, _)| *name == channel)
    }

    pub fn cover(&mut self, channel: Channel, keys: &[u32]) {
        if keys.first() == Some(&EVERY_KEY) {
            self.covers_all = true;
            return;
        }
        let position = self.channel(channel).unwrap_or_else(|| {
            self.channels.push((channel, Slots::default()));
            self.channels.len() - 1
        });
        let slots = &mut self.channels[position].1;
        keys.iter().for_each(|&key| *slots.entry(key) = COVERED);
    }

    /// Gives each covered key its slots. Returns, for each key that needs a meet, the slot of its cell, of its bound
    /// and of each channel.
    pub fn allocate(&mut self, first_solved: u32, is_bottom: impl Fn(u32) -> bool) -> Vec<u32> {
        self.first_solved = first_solved;
        if self.covers_all {
            let bounded = self.channels.iter().map(|(_, slots)| slots).chain([&self.known]).flat_map(Slots::iter);
            self.cover(None, &bounded.map(|(key, _)| key).collect::<Vec<_>>());
        }
        let mut cells = self.known.clone();
        let key_count = self.channels.iter().map(|(_, slots)| slots.0.len()).max().unwrap_or(0);
        cells.0.resize(cells.0.len().max(key_count), TOP);
        // Keys are many and channels few, so the channels are counted in passes of their own.
        let mut covering = vec![0_u8; key_count];
        for (_, slots) in &self.channels {
            covering.iter_mut().zip(&slots.0).for_each(|(count, &slot)| *count += u8::from(slot == COVERED));
        }
        let mut meets = Vec::new();
        for (key, count) in (0..).zip(covering).filter(|&(_, count)| count > 0) {
            let known = cells.0[key as usize];
            let is_decided = known != TOP && is_bottom(known);
            for slot in self.channels.iter_mut().filter_map(|(_, slots)| slots.0.get_mut(key as usize)) {
                if *slot == COVERED {
                    *slot = if is_decided { TOP } else { first_solved + self.keys.len() as u32 };
                    self.keys.extend((!is_decided).then_some(key));
                }
            }
            if is_decided {
                continue;
            }
            if known != TOP || count > 1 {
                meets.extend([self.len(), known]);
                meets.extend(self.channels.iter().map(|(_, slots)| slots.get(key)));
                self.keys.push(key);
            }
            cells.0[key as usize] = self.len() - 1;
        }
        self.cells = cells;
        meets
    }

    /// Makes every key without a slot read a bottom, until it is [claimed](Self::claim).
    pub fn cover_the_rest(&mut self, bottom: u32) {
        let (cells, own) = (&mut self.cells, &mut self.channels[0].1);
        own.0.resize(cells.0.len(), TOP);
        for (cell, own) in cells.0.iter_mut().zip(&mut own.0).filter(|(cell, _)| **cell == TOP) {
            (*cell, *own) = (bottom, bottom);
        }
        (cells.1, own.1) = (bottom, bottom);
    }

    /// The bottom that the keys share which no rule has mentioned, or else [`TOP`].
    pub fn rest(&self) -> u32 {
        self.cells.1
    }

    /// Gives a slot to a key that is covered only as one of all.
    #[inline]
    pub fn claim(&mut self, key: u32) {
        if self.covers_all && self.cells.get(key) == self.rest() {
            (*self.cells.entry(key), *self.channels[0].1.entry(key)) = (self.len(), self.len());
            self.keys.push(key);
        }
    }

    /// Whether a slot is a whole cell: its key has no bound and no further channel.
    pub fn is_plain(&self, slot: u32) -> bool {
        slot >= self.first_solved
            && [&self.cells, &self.channels[0].1].iter().all(|slots| slots.get(self.key(slot)) == slot)
    }

    /// Moves the keys of one plain slot to another.
    pub fn merge(&mut self, from: u32, into: u32) {
        let mut moved = self.sharers.remove(&from).unwrap_or_default();
        moved.push(self.key(from));
        moved.iter().for_each(|&key| (*self.cells.entry(key), *self.channels[0].1.entry(key)) = (into, into));
        self.sharers.entry(into).or_default().extend(moved);
    }

    /// Every key that has a solved slot.
    pub fn keys_at(&self, slot: u32) -> impl Iterator<Item = u32> {
        self.sharers.get(&slot).into_iter().flatten().copied().chain([self.key(slot)])
    }

    pub fn len(&self) -> u32 {
        self.first_solved + self.keys.len() as u32
    }

    /// The slot that a rule reads: the cell's, or its own channel's. Where that does not cover the key, it reads as
    /// the known bound.
    #[inline]
    pub fn read(&self, key: u32, own: bool) -> u32 {
        match own.then(|| self.channels[0].1.get(key)) {
            None => self.cells.get(key),
            Some(TOP) => self.known.get(key),
            Some(slot) => slot,
        }
    }

    pub fn slot(&self, key: u32, place: Place) -> u32 {
        match place {
            Place::Cell => self.cells.get(key),
            Place::Known => self.known.get(key),
            Place::Channel(position) => self.channels[position].1.get(key),
        }
    }

    /// The key of a slot that is solved.
    pub fn key(&self, slot: u32) -> u32 {
        self.keys[(slot - self.first_solved) as usize]
    }

    /// The slot whose value a solved slot takes when it is given up.
    pub fn bound(&self, slot: u32) -> u32 {
        let key = self.key(slot);
        if self.cells.get(key) == slot { self.known.get(key) } else { TOP }
    }
}
