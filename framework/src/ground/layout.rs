//! Which slot of a store holds what.
//!
//! Slot 0 is a top that all keys without a bound or a rule share. Known bounds follow, then the cells that are solved.
//! A key with one channel and no bound has a single slot, which is both the channel and the cell.

use hashbrown::HashMap;

use super::Channel;
use super::slots::{KeySet, Slots, TOP};

/// One of a key's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Cell,
    Known,
    Channel(usize),
}

/// The keys that each channel of a lattice covers. Its own comes first.
pub(super) struct Coverage(Vec<(Channel, KeySet)>);

impl Default for Coverage {
    fn default() -> Self {
        Self(vec![(None, KeySet::default())])
    }
}

impl Coverage {
    pub fn add(&mut self, channel: Channel, keys: &KeySet) {
        match self.0.iter_mut().find(|(name, _)| *name == channel) {
            Some((_, covered)) => covered.add_all(keys),
            None => self.0.push((channel, keys.clone())),
        }
    }

    pub fn has_every_key(&self) -> bool {
        self.0.iter().any(|(_, keys)| keys.has_every_key)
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

    /// Gives each covered key its slots. Returns, for each key that needs a meet, the slot of its cell, of its bound
    /// and of each channel. `bounded` has the keys of [`known`](Self::known).
    pub(super) fn allocate(
        &mut self,
        coverage: Coverage,
        bounded: &KeySet,
        first_solved: u32,
        is_bottom: impl Fn(u32) -> bool,
    ) -> Vec<u32> {
        (self.first_solved, self.covers_all) = (first_solved, coverage.has_every_key());
        let (Coverage(mut covered), mut mentioned) = (coverage, bounded.clone());
        covered.iter().for_each(|(_, keys)| mentioned.add_all(keys));
        if self.covers_all {
            covered[0].1.add_all(&mentioned);
        }
        let room = |keys: &KeySet| Vec::with_capacity(keys.len() as usize + 1);
        let mut channels: Vec<_> = covered.iter().map(|(_, keys)| (keys, room(keys))).collect();
        let (mut cells, mut meets, mut parts) = (room(&mentioned), Vec::new(), vec![TOP; covered.len()]);
        self.keys.reserve(mentioned.len() as usize);
        mentioned.iter().for_each(|key| {
            let (known, first) = (self.known.get(key), self.len());
            let is_decided = known != TOP && is_bottom(known);
            for ((keys, slots), part) in channels.iter_mut().zip(&mut parts) {
                *part = TOP;
                if keys.contains(key) {
                    *part = if is_decided { TOP } else { self.add_slot(key) };
                    slots.push(*part);
                }
            }
            cells.push(match self.len() - first {
                0 => known,
                1 if known == TOP => first,
                _ => {
                    meets.extend([self.len(), known]);
                    meets.extend_from_slice(&parts);
                    self.add_slot(key)
                }
            });
        });
        self.cells = Slots::packed(&mentioned, cells);
        let channels = channels.into_iter().map(|(keys, slots)| Slots::packed(keys, slots));
        self.channels = covered.iter().map(|(name, _)| *name).zip(channels).collect();
        meets
    }

    #[inline]
    fn add_slot(&mut self, key: u32) -> u32 {
        self.keys.push(key);
        self.len() - 1
    }

    /// Makes every key without a slot read a bottom, until it is [claimed](Self::claim).
    pub fn cover_the_rest(&mut self, bottom: u32) {
        let keys = || self.cells.iter().map(|(key, _)| key);
        (self.cells, self.channels[0].1) =
            (self.cells.opened(keys(), bottom), self.channels[0].1.opened(keys(), bottom));
    }

    /// The bottom that the keys share which no rule has mentioned, or else [`TOP`].
    pub fn rest(&self) -> u32 {
        self.cells.rest()
    }

    /// Gives a slot to a key that is covered only as one of all.
    #[inline]
    pub fn claim(&mut self, key: u32) {
        if self.covers_all && self.cells.get(key) == self.rest() {
            let slot = self.add_slot(key);
            self.point(key, slot);
        }
    }

    fn point(&mut self, key: u32, slot: u32) {
        self.cells.set(key, slot);
        self.channels[0].1.set(key, slot);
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
        moved.iter().for_each(|&key| self.point(key, into));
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
    #[inline(always)]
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
