//! Grounding: from rules and facts to cells and rule instances.

mod body;
mod layout;
mod link;
mod store;
mod table;

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) use body::{Body, Inputs, Operands, Rise};
pub(crate) use layout::{Layout, Place, TOP};
pub(crate) use link::{Linked, Numbered, link};
pub(crate) use store::{NewStore, Store, Value, new_store};
use store::{Rounding, Thresholds};
pub(crate) use table::{Frozen, Table, Tables};

use crate::rule::Node;
use crate::{Database, Key, Lattice, LatticeRelation, Widen};

/// A channel's module and name; `None` for a lattice's own.
pub(crate) type Channel = Option<(&'static str, &'static str)>;

/// What grounding one rule yields. Keys are still those of the rule's lattices.
pub struct Grounded(Yield);

enum Yield {
    Cover(Channel, Vec<u32>),
    /// A `Vec` of keys with their bounds.
    Known(Box<dyn Any + Send>),
    /// The keys, and a [`Rounding`].
    Widen(Vec<u32>, Box<dyn Any + Send>),
    Instances(Instances, Box<dyn Body>),
}

struct Instances {
    channel: Channel,
    covered: Vec<u32>,
    /// The lattices of the guards that are being solved, then of the reads.
    sources: Vec<Read>,
    guards: usize,
    /// For each instance, the key of its head and one for each source.
    keys: Vec<u32>,
}

/// A lattice that a clause reads, and whether through its own channel.
#[derive(Clone, Copy)]
pub struct Read(TypeId, bool);

pub fn read<L: LatticeRelation>(own: bool) -> Read {
    Read(TypeId::of::<L>(), own)
}

#[diagnostic::on_unimplemented(
    message = "a cell of `{Self}` is not a condition",
    label = "only a `bool` cell stands alone; bind this one with `value = lattice[key]`"
)]
pub trait Condition {}

impl Condition for bool {}

pub fn guard<L: LatticeRelation<Value: Condition>>(own: bool) -> Read {
    read::<L>(own)
}

#[inline]
pub fn key<L: LatticeRelation>(key: impl Into<L::Key>) -> u32 {
    key.into().index()
}

#[inline]
pub fn contribute<L: LatticeRelation>(result: &mut Option<L::Value>, value: L::Value) {
    match result {
        Some(earlier) => drop(earlier.join(&value)),
        None => *result = Some(value),
    }
}

/// What a rule with a cell as its head is grounded in.
pub struct Grounder<'a> {
    database: &'a Database,
    open: &'a [Node],
}

impl<'a> Grounder<'a> {
    pub(crate) fn new(database: &'a Database, open: &'a [Node]) -> Self {
        Self { database, open }
    }

    pub fn database(&self) -> &'a Database {
        self.database
    }

    pub fn cover(&self, channel: Channel) -> CoverSink {
        CoverSink(channel, Vec::new())
    }

    pub fn known<L: LatticeRelation>(&self) -> KnownSink<L::Value> {
        KnownSink(Vec::new())
    }

    pub fn widen<L: LatticeRelation<Value: Widen>, E>(&self) -> WidenSink<L::Value, E> {
        WidenSink(Vec::new(), Vec::new(), PhantomData)
    }

    pub fn instances<L: LatticeRelation, E>(
        &self,
        channel: Channel,
        covers: bool,
        guards: &[Read],
        reads: &[Read],
    ) -> InstanceSink<'a, L::Value, E> {
        InstanceSink { keys: self.key_sink(channel, covers, guards, reads), captured: Vec::new(), value: PhantomData }
    }

    fn key_sink(&self, channel: Channel, covers: bool, guards: &[Read], reads: &[Read]) -> KeySink<'a> {
        let is_open = |read: &Read| self.open.iter().any(|node| node.id == read.0);
        let frozen =
            guards.iter().map(|guard| (!is_open(guard)).then(|| (self.database.tables[&guard.0].typed(), guard.1)));
        let mut sources: Vec<Read> = guards.iter().copied().filter(is_open).collect();
        let guards = sources.len();
        sources.extend(reads);
        let instances = Instances { channel, covered: Vec::new(), sources, guards, keys: Vec::new() };
        KeySink { instances, covers, frozen: frozen.collect() }
    }
}

pub struct CoverSink(Channel, Vec<u32>);

impl CoverSink {
    #[inline]
    pub fn push(&mut self, key: u32) {
        self.1.push(key);
    }

    pub fn finish(self) -> Grounded {
        Grounded(Yield::Cover(self.0, self.1))
    }
}

pub struct KnownSink<V>(Vec<(u32, V)>);

impl<V: Lattice> KnownSink<V> {
    pub fn push(&mut self, key: u32, bound: V) {
        if !bound.is_top() {
            self.0.push((key, bound));
        }
    }

    pub fn finish(self) -> Grounded {
        Grounded(Yield::Known(Box::new(self.0)))
    }
}

pub struct WidenSink<V, E>(Vec<u32>, Vec<E>, PhantomData<V>);

impl<V: Widen, E: Send + 'static> WidenSink<V, E> {
    pub fn push(&mut self, key: u32, captured: E) {
        self.0.push(key);
        self.1.push(captured);
    }

    /// The thresholds are computed only for the cells that turn out to lie on a cycle.
    pub fn finish(self, thresholds: impl Fn(&E) -> V::Thresholds + Send + 'static) -> Grounded {
        let Self(keys, captured, _) = self;
        let rounding: Rounding<V> = Box::new(move |row| {
            let thresholds = thresholds(&captured[row]);
            Arc::new(move |value: &mut V| value.round_up(&thresholds)) as Thresholds<V>
        });
        Grounded(Yield::Widen(keys, Box::new(rounding)))
    }
}

/// The part of an [`InstanceSink`] that is the same for every rule.
struct KeySink<'a> {
    instances: Instances,
    covers: bool,
    /// For each guard, its cells if an earlier stage has decided them.
    frozen: Vec<Option<(Frozen<'a, bool>, bool)>>,
}

impl KeySink<'_> {
    /// Returns whether the instance can ever fire.
    #[inline]
    fn push(&mut self, head: u32, guards: &[u32], reads: &[u32]) -> bool {
        let Instances { covered, keys, .. } = &mut self.instances;
        if self.covers {
            covered.push(head);
        }
        let guards = guards.iter().zip(&self.frozen);
        if guards.clone().any(|(&key, frozen)| frozen.is_some_and(|(cells, own)| !cells.get(key, own))) {
            return false;
        }
        keys.push(head);
        guards.filter(|(_, frozen)| frozen.is_none()).for_each(|(&key, _)| keys.push(key));
        keys.extend_from_slice(reads);
        true
    }
}

pub struct InstanceSink<'a, V, E> {
    keys: KeySink<'a>,
    captured: Vec<E>,
    value: PhantomData<V>,
}

impl<V: Lattice, E: Send + Sync + 'static> InstanceSink<'_, V, E> {
    #[inline]
    pub fn push(&mut self, head: u32, guards: &[u32], reads: &[u32], captured: E) {
        if self.keys.push(head, guards, reads) {
            self.captured.push(captured);
        }
    }

    pub fn finish(self, function: impl Fn(&E, Inputs<'_>) -> Option<V> + Send + Sync + 'static) -> Grounded {
        Grounded(Yield::Instances(self.keys.instances, body::of_function(self.captured, function)))
    }
}
