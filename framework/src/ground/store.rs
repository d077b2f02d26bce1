//! The values of one lattice relation, in a dense array.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::slots::Slots;
use super::{Body, Rise, body};
use crate::Lattice;
use crate::lattice::update;

/// A lattice value of any type.
pub(crate) trait Value: Any + Debug + Send + Sync {
    fn duplicate(&self) -> Box<dyn Value>;
    fn absorb(&mut self, other: &dyn Value) -> bool;
    fn below(&self, other: &dyn Value) -> bool;
    fn equals(&self, other: &dyn Value) -> bool;
    fn at_bottom(&self) -> bool;
    fn at_top(&self) -> bool;
}

impl<V: Lattice> Value for V {
    fn duplicate(&self) -> Box<dyn Value> {
        Box::new(self.clone())
    }

    fn absorb(&mut self, other: &dyn Value) -> bool {
        self.join(other.typed())
    }

    fn below(&self, other: &dyn Value) -> bool {
        self.leq(other.typed())
    }

    fn equals(&self, other: &dyn Value) -> bool {
        self == other.typed::<V>()
    }

    fn at_bottom(&self) -> bool {
        self.is_bottom()
    }

    fn at_top(&self) -> bool {
        self.is_top()
    }
}

const OWN_TYPE: &str = "a cell is read as its lattice's type";

impl dyn Value {
    pub fn typed<V: Lattice>(&self) -> &V {
        (self as &dyn Any).downcast_ref().expect(OWN_TYPE)
    }
}

/// Widening with one cell's thresholds built in: from the cell's last value, or else by rounding.
pub(super) type Thresholds<V> = Arc<dyn Fn(&mut V, Option<&V>) + Send + Sync>;
/// Makes the thresholds for one row of a `widen` rule.
pub(super) type Rounding<V> = Box<dyn Fn(usize) -> Thresholds<V> + Send>;
/// What one `reduce` rule does to a value.
pub(super) type Reduction<V> = Box<dyn Fn(&mut V) + Send + Sync>;

pub(crate) struct Values<V> {
    pub values: Vec<V>,
    /// By slot, a position in `widenings` counted from one. Empty if nothing is widened.
    widened: Vec<u32>,
    widenings: Vec<Widened<V>>,
    /// What each cell that is added later is widened by.
    for_later: Option<Thresholds<V>>,
    /// Under classic widening, how many rises after the first are exact.
    delay: Option<u8>,
    reductions: Vec<Reduction<V>>,
}

#[derive(Clone)]
struct Widened<V> {
    thresholds: Thresholds<V>,
    /// A bound that narrowing has proved.
    cap: Option<V>,
    rises: u32,
}

impl<V: Lattice> Values<V> {
    #[inline]
    pub fn raise(&mut self, slot: u32, mut value: V) -> Rise {
        self.widen(slot, &mut value);
        self.join(slot, &value)
    }

    #[inline]
    fn widening(&self, slot: u32) -> Option<usize> {
        self.widened.get(slot as usize)?.checked_sub(1).map(|position| position as usize)
    }

    #[inline]
    fn widen(&self, slot: u32, value: &mut V) {
        if let Some(Widened { thresholds, cap, .. }) = self.widening(slot).map(|position| &self.widenings[position]) {
            if self.delay.is_none() {
                thresholds(value, None);
            }
            cap.iter().for_each(|cap| _ = value.meet(cap));
        }
    }

    #[inline]
    fn join(&mut self, slot: u32, value: &V) -> Rise {
        let is_exact = self.delay.is_none() && self.reductions.is_empty();
        let has_risen =
            if is_exact { self.values[slot as usize].join(value) } else { self.join_and_adjust(slot, value) };
        match has_risen {
            false => Rise::None,
            true if self.values[slot as usize].is_top() => Rise::ToTop,
            true => Rise::Some,
        }
    }

    fn join_and_adjust(&mut self, slot: u32, value: &V) -> bool {
        let mut next = self.values[slot as usize].clone();
        if !next.join(value) {
            return false;
        }
        if let Some((delay, position)) = self.delay.zip(self.widening(slot)) {
            let Widened { thresholds, cap, rises } = &mut self.widenings[position];
            *rises += 1;
            if *rises > u32::from(delay) + 1 {
                let exact = next.clone();
                thresholds(&mut next, Some(&self.values[slot as usize]));
                cap.iter().for_each(|cap| _ = next.meet(cap));
                next.join(&exact);
            }
        }
        self.reductions.iter().for_each(|reduce| reduce(&mut next));
        update(&mut self.values[slot as usize], next)
    }

    fn install(&mut self, slot: u32, thresholds: Thresholds<V>) {
        self.widened.resize(self.values.len(), 0);
        self.widenings.push(Widened { thresholds, cap: None, rises: 0 });
        self.widened[slot as usize] = self.widenings.len() as u32;
    }
}

pub(crate) type NewStore = fn() -> Box<dyn Store>;

/// A store that holds only the shared top.
pub(crate) fn new_store<V: Lattice>() -> Box<dyn Store> {
    let (widened, widenings, reductions) = Default::default();
    Box::new(Values { values: vec![V::top()], widened, widenings, for_later: None, delay: None, reductions })
}

/// [`Values`] of any type.
pub(crate) trait Store: Any + Send + Sync {
    fn len(&self) -> u32;
    fn value_size(&self) -> usize;
    fn finite_height(&self) -> bool;
    fn get(&self, slot: u32) -> &dyn Value;
    fn meet_rule(&self) -> Box<dyn Body>;

    /// Adds slots at top for known bounds.
    fn add_bounds(&mut self, bounds: u32);
    /// Meets a `known` rule's rows into the slots of their keys. Returns the slots that it lowered, each with whether
    /// the rule alone now gives the bound.
    fn add_known(&mut self, rows: Box<dyn Any + Send>, slots: &Slots) -> Vec<(u32, bool)>;
    fn set(&mut self, slot: u32, value: &dyn Value);
    /// Adds cells at bottom.
    fn grow(&mut self, len: u32);
    /// Widens each slot by a row of a `widen` rule.
    fn widen_at(&mut self, rounding: Box<dyn Any + Send>, slots_and_rows: &[(u32, usize)]);
    /// Widens the slots that are added later by the first row.
    fn widen_later(&mut self, rounding: &dyn Any);
    fn set_delay(&mut self, delay: Option<u8>);
    fn is_widened(&self, slot: u32) -> bool;
    fn round_up(&self, slot: u32, value: &mut dyn Value);
    /// Holds a widened slot at or below a value from now on; below bottom without one.
    fn cap(&mut self, slot: u32, bound: Option<&dyn Value>);
    /// Puts the slots from this one on back to bottom.
    fn restart(&mut self, first: u32);
    fn set_reductions(&mut self, reductions: Vec<Box<dyn Any + Send>>);
    fn is_reduced(&self) -> bool;
    /// Applies the reductions to a slot. Returns whether that changed it.
    fn reduce(&mut self, slot: u32) -> bool;
    /// Whether joining a value would leave a slot as it is.
    fn absorbs(&self, slot: u32, value: &dyn Value) -> bool;
    /// Joins a value that has been rounded up.
    fn join_into(&mut self, slot: u32, value: &dyn Value) -> Rise;
    fn copy(&mut self, from: u32, to: u32);
    /// A store with the same values and widening, and no reductions.
    fn duplicate(&self) -> Box<dyn Store>;
    /// Joins in the slots of a duplicate, from this one on.
    fn join_all(&mut self, duplicate: Box<dyn Store>, first: u32);
}

impl dyn Store {
    #[inline]
    pub fn typed<V: Lattice>(&self) -> &Values<V> {
        (self as &dyn Any).downcast_ref().expect(OWN_TYPE)
    }

    #[inline]
    pub fn typed_mut<V: Lattice>(&mut self) -> &mut Values<V> {
        (self as &mut dyn Any).downcast_mut().expect(OWN_TYPE)
    }
}

impl<V: Lattice> Store for Values<V> {
    fn len(&self) -> u32 {
        self.values.len() as u32
    }

    fn value_size(&self) -> usize {
        size_of::<V>()
    }

    fn finite_height(&self) -> bool {
        V::FINITE_HEIGHT
    }

    fn get(&self, slot: u32) -> &dyn Value {
        &self.values[slot as usize]
    }

    fn meet_rule(&self) -> Box<dyn Body> {
        body::of_meet::<V>()
    }

    fn add_bounds(&mut self, bounds: u32) {
        self.values.resize_with(self.values.len() + bounds as usize, V::top);
    }

    fn add_known(&mut self, rows: Box<dyn Any + Send>, slots: &Slots) -> Vec<(u32, bool)> {
        let lower = |(key, bound): (u32, V)| {
            let slot = slots.get(key);
            let earlier = &mut self.values[slot as usize];
            if earlier.is_top() {
                *earlier = bound;
                return Some((slot, true));
            }
            earlier.meet(&bound).then(|| (slot, *earlier == bound))
        };
        rows.downcast::<Vec<(u32, V)>>().expect(OWN_TYPE).into_iter().filter_map(lower).collect()
    }

    fn set(&mut self, slot: u32, value: &dyn Value) {
        self.values[slot as usize] = value.typed::<V>().clone();
    }

    fn grow(&mut self, len: u32) {
        let old = self.len();
        self.values.resize_with(len as usize, V::bottom);
        if let Some(thresholds) = self.for_later.clone() {
            (old..len).for_each(|slot| self.install(slot, Arc::clone(&thresholds)));
        }
    }

    fn widen_at(&mut self, rounding: Box<dyn Any + Send>, slots_and_rows: &[(u32, usize)]) {
        let rounding = rounding.downcast::<Rounding<V>>().expect(OWN_TYPE);
        slots_and_rows.iter().for_each(|&(slot, row)| self.install(slot, rounding(row)));
    }

    fn widen_later(&mut self, rounding: &dyn Any) {
        self.for_later = Some(rounding.downcast_ref::<Rounding<V>>().expect(OWN_TYPE)(0));
    }

    fn set_delay(&mut self, delay: Option<u8>) {
        self.delay = delay;
    }

    fn is_widened(&self, slot: u32) -> bool {
        self.widening(slot).is_some()
    }

    fn cap(&mut self, slot: u32, bound: Option<&dyn Value>) {
        let position = self.widening(slot).expect("only a widened cell is narrowed");
        let bound = bound.map_or_else(V::bottom, |bound| bound.typed::<V>().clone());
        self.widenings[position].cap = Some(bound.met(&self.values[slot as usize]));
    }

    fn restart(&mut self, first: u32) {
        self.values[first as usize..].fill(V::bottom());
        self.widenings.iter_mut().for_each(|widened| widened.rises = 0);
    }

    fn set_reductions(&mut self, reductions: Vec<Box<dyn Any + Send>>) {
        self.reductions = reductions.into_iter().map(|reduction| *reduction.downcast().expect(OWN_TYPE)).collect();
    }

    fn is_reduced(&self) -> bool {
        !self.reductions.is_empty()
    }

    fn reduce(&mut self, slot: u32) -> bool {
        let mut next = self.values[slot as usize].clone();
        self.reductions.iter().for_each(|reduce| reduce(&mut next));
        update(&mut self.values[slot as usize], next)
    }

    fn absorbs(&self, slot: u32, value: &dyn Value) -> bool {
        let held = &self.values[slot as usize];
        let reduced = |mut value: V| {
            self.reductions.iter().for_each(|reduce| reduce(&mut value));
            value
        };
        value.below(held) || self.is_reduced() && reduced(held.clone().joined(value.typed())) == reduced(held.clone())
    }

    fn round_up(&self, slot: u32, value: &mut dyn Value) {
        self.widen(slot, (value as &mut dyn Any).downcast_mut().expect(OWN_TYPE));
    }

    fn join_into(&mut self, slot: u32, value: &dyn Value) -> Rise {
        self.join(slot, value.typed())
    }

    fn duplicate(&self) -> Box<dyn Store> {
        let (values, widened, widenings) = (self.values.clone(), self.widened.clone(), self.widenings.clone());
        Box::new(Self { values, widened, widenings, for_later: None, delay: self.delay, reductions: Vec::new() })
    }

    fn join_all(&mut self, duplicate: Box<dyn Store>, first: u32) {
        let duplicate = (duplicate as Box<dyn Any>).downcast::<Self>().expect(OWN_TYPE);
        let pairs = self.values.iter_mut().zip(duplicate.values).skip(first as usize);
        pairs.filter(|(_, theirs)| !theirs.is_bottom()).for_each(|(ours, theirs)| _ = ours.join(&theirs));
    }

    fn copy(&mut self, from: u32, to: u32) {
        self.values[to as usize] = self.values[from as usize].clone();
    }
}
