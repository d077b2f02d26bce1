//! The values of one lattice relation, in a dense array.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::{Body, Rise, body};
use crate::Lattice;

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

/// Widening with one cell's thresholds built in.
pub(super) type Thresholds<V> = Arc<dyn Fn(&mut V) + Send + Sync>;
/// Makes the thresholds for one row of a `widen` rule.
pub(super) type Rounding<V> = Box<dyn Fn(usize) -> Thresholds<V> + Send>;

pub(crate) struct Values<V> {
    pub values: Vec<V>,
    /// By slot, a position in `thresholds` counted from one. Empty if nothing is widened.
    widened: Vec<u32>,
    thresholds: Vec<Thresholds<V>>,
}

impl<V: Lattice> Values<V> {
    #[inline]
    pub fn raise(&mut self, slot: u32, mut value: V) -> Rise {
        self.widen(slot, &mut value);
        self.join(slot, &value)
    }

    #[inline]
    fn widen(&self, slot: u32, value: &mut V) {
        if let Some(&position @ 1..) = self.widened.get(slot as usize) {
            self.thresholds[position as usize - 1](value);
        }
    }

    #[inline]
    fn join(&mut self, slot: u32, value: &V) -> Rise {
        let cell = &mut self.values[slot as usize];
        match cell.join(value) {
            false => Rise::None,
            true if cell.is_top() => Rise::ToTop,
            true => Rise::Some,
        }
    }
}

pub(crate) type NewStore = fn() -> Box<dyn Store>;

/// A store that holds only the shared top.
pub(crate) fn new_store<V: Lattice>() -> Box<dyn Store> {
    Box::new(Values { values: vec![V::top()], widened: Vec::new(), thresholds: Vec::new() })
}

/// [`Values`] of any type.
pub(crate) trait Store: Any + Send + Sync {
    fn len(&self) -> u32;
    fn value_size(&self) -> usize;
    fn finite_height(&self) -> bool;
    fn get(&self, slot: u32) -> &dyn Value;
    fn meet_rule(&self) -> Box<dyn Body>;

    /// Meets a `known` rule's rows into the slots that `slot_of` gives for their keys, which may be the next free one.
    fn add_known(&mut self, rows: Box<dyn Any + Send>, slot_of: &mut dyn FnMut(u32, u32) -> u32);
    fn push(&mut self, value: &dyn Value);
    /// Adds cells at bottom.
    fn grow(&mut self, len: u32);
    /// Widens each slot by a row of a `widen` rule.
    fn widen_at(&mut self, rounding: Box<dyn Any + Send>, slots_and_rows: &[(u32, usize)]);
    fn round_up(&self, slot: u32, value: &mut dyn Value);
    /// Joins a value that has been rounded up.
    fn join_into(&mut self, slot: u32, value: &dyn Value) -> Rise;
    fn copy(&mut self, from: u32, to: u32);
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

    fn add_known(&mut self, rows: Box<dyn Any + Send>, slot_of: &mut dyn FnMut(u32, u32) -> u32) {
        for (key, bound) in *rows.downcast::<Vec<(u32, V)>>().expect(OWN_TYPE) {
            let slot = slot_of(key, self.len());
            match self.values.get_mut(slot as usize) {
                Some(earlier) => drop(earlier.meet(&bound)),
                None => self.values.push(bound),
            }
        }
    }

    fn push(&mut self, value: &dyn Value) {
        self.values.push(value.typed::<V>().clone());
    }

    fn grow(&mut self, len: u32) {
        self.values.reserve_exact(len as usize - self.values.len());
        self.values.resize_with(len as usize, V::bottom);
    }

    fn widen_at(&mut self, rounding: Box<dyn Any + Send>, slots_and_rows: &[(u32, usize)]) {
        let rounding = rounding.downcast::<Rounding<V>>().expect(OWN_TYPE);
        self.widened.resize(self.values.len(), 0);
        for &(slot, row) in slots_and_rows {
            self.thresholds.push(rounding(row));
            self.widened[slot as usize] = self.thresholds.len() as u32;
        }
    }

    fn round_up(&self, slot: u32, value: &mut dyn Value) {
        self.widen(slot, (value as &mut dyn Any).downcast_mut().expect(OWN_TYPE));
    }

    fn join_into(&mut self, slot: u32, value: &dyn Value) -> Rise {
        self.join(slot, value.typed())
    }

    fn copy(&mut self, from: u32, to: u32) {
        self.values[to as usize] = self.values[from as usize].clone();
    }
}
