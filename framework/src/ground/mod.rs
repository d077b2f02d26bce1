//! Grounding: from rules and facts to cells and rule instances.

mod body;
mod each;
mod layout;
mod link;
mod slots;
mod store;
mod table;
mod widening;

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use body::{Body, Inputs, Operands, Rise};
pub use each::{Each, never_top};
pub(crate) use layout::{Layout, Place};
pub(crate) use link::{Kept, Linked, Numbered, Numbering, link, link_more};
pub use slots::EVERY_KEY;
use slots::KeySet;
pub(crate) use slots::TOP;
pub(crate) use store::{NewStore, Store, Value, new_store};
use store::{Reduction, Rounding, Thresholds};
pub(crate) use table::{Frozen, Table, Tables};
pub(crate) use widening::Candidates;

use crate::names::Keys;
use crate::rule::Node;
use crate::{Database, Lattice, LatticeRelation, Widen};

/// A channel's module and name; `None` for a lattice's own.
pub(crate) type Channel = Option<(&'static str, &'static str)>;

/// What grounding one rule yields. Keys are still those of the rule's lattices.
pub struct Grounded(Yield);

enum Yield {
    Cover(Channel, KeySet),
    /// The keys, and a `Vec` of them with their bounds.
    Known(KeySet, Box<dyn Any + Send>),
    /// The keys, and a [`Rounding`].
    Widen(Vec<u32>, Box<dyn Any + Send>),
    /// A [`Reduction`].
    Reduce(Box<dyn Any + Send>),
    Instances(Instances, Box<dyn Body>),
}

/// Grounds a rule again, for the instances that are new.
pub type Wave<'a> = Box<dyn FnMut(&Grounder<'_>) -> Grounded + 'a>;

pub fn wave<'a>(ground: impl FnMut(&Grounder<'_>) -> Grounded + 'a) -> Wave<'a> {
    Box::new(ground)
}

pub fn reduce<L: LatticeRelation>(value: &mut L::Value, reduction: impl FnOnce(&mut L::Value)) {
    reduction(value);
}

struct Instances {
    channel: Channel,
    covered: KeySet,
    /// The lattices of the guards that are being solved, then of the reads.
    sources: Vec<Read>,
    guards: usize,
    /// For each instance, the key of its head and one for each source.
    keys: Vec<u32>,
    /// For each instance, the row or the key of each premise, if they are kept.
    premises: Option<Vec<u32>>,
    /// Whether each gives what it reads, unchanged.
    copies: bool,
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
    explain: bool,
    /// After the first wave, the stage's tables and the keys of each that rose in the last.
    standing: Option<(&'a Tables, &'a [Vec<u32>])>,
    has_given_up: AtomicBool,
}

impl<'a> Grounder<'a> {
    pub(crate) fn new(database: &'a Database, open: &'a [Node], explain: bool) -> Self {
        Self { database, open, explain, standing: None, has_given_up: AtomicBool::new(false) }
    }

    pub(crate) fn after_wave(self, tables: &'a Tables, risen: &'a [Vec<u32>]) -> Self {
        Self { standing: Some((tables, risen)), ..self }
    }

    pub fn is_first(&self) -> bool {
        self.standing.is_none()
    }

    /// A set has members that cannot be listed, so instances are missing.
    fn give_up(&self) {
        self.has_given_up.store(true, Ordering::Relaxed);
    }

    pub(crate) fn has_given_up(&self) -> bool {
        self.has_given_up.load(Ordering::Relaxed)
    }

    fn position<L: LatticeRelation>(&self) -> Option<usize> {
        self.open.iter().position(|node| node.id == TypeId::of::<L>())
    }

    /// A lattice's cells and the keys that rose last, unless it has yet to be laid out.
    fn as_it_stands<L: LatticeRelation>(&self) -> Option<(Frozen<'a, L::Value>, &'a [u32])> {
        let Some(position) = self.position::<L>() else { return Some((self.database.frozen::<L>(), &[])) };
        self.standing.map(|(tables, risen)| (tables.solving[position].typed(), &risen[position][..]))
    }

    pub fn frozen<L: LatticeRelation>(&self) -> Frozen<'a, L::Value> {
        self.as_it_stands::<L>().expect("a `reduce` rule is grounded once its stage is laid out").0
    }

    pub fn keys<L: LatticeRelation>(&self) -> Keys<'a, L::Key> {
        Keys { is_open: self.position::<L>().is_some(), ..self.database.keys::<L>() }
    }

    pub fn reduce<L: LatticeRelation, E>(&self) -> ReduceSink<L::Value, E> {
        ReduceSink(Vec::new(), PhantomData)
    }

    pub fn database(&self) -> &'a Database {
        self.database
    }

    pub fn cover(&self, channel: Channel) -> CoverSink {
        CoverSink(channel, KeySet::default())
    }

    pub fn known<L: LatticeRelation>(&self) -> KnownSink<L::Value> {
        KnownSink(KeySet::default(), Vec::new())
    }

    pub fn widen<L: LatticeRelation<Value: Widen>, E>(&self) -> WidenSink<L::Value, E> {
        WidenSink(Vec::new(), Vec::new(), PhantomData)
    }

    pub fn instances<L: LatticeRelation, E>(
        &self,
        channel: Channel,
        covers: bool,
        copies: bool,
        guards: &[Read],
        reads: &[Read],
    ) -> InstanceSink<'a, L::Value, E> {
        InstanceSink {
            keys: self.key_sink(channel, covers, copies, guards, reads),
            captured: Vec::new(),
            value: PhantomData,
        }
    }

    fn key_sink(&self, channel: Channel, covers: bool, copies: bool, guards: &[Read], reads: &[Read]) -> KeySink<'a> {
        let is_open = |read: &Read| self.open.iter().any(|node| node.id == read.0);
        let frozen =
            guards.iter().map(|guard| (!is_open(guard)).then(|| (self.database.tables[&guard.0].typed(), guard.1)));
        let mut sources: Vec<Read> = guards.iter().copied().filter(is_open).collect();
        let guards = sources.len();
        sources.extend(reads);
        let premises = self.explain.then(Vec::new);
        let instances =
            Instances { channel, covered: KeySet::default(), sources, guards, keys: Vec::new(), premises, copies };
        KeySink { instances, covers, frozen: frozen.collect() }
    }
}

pub struct CoverSink(Channel, KeySet);

impl CoverSink {
    #[inline]
    pub fn push(&mut self, key: u32) {
        self.1.insert(key);
    }

    pub fn finish(self) -> Grounded {
        Grounded(Yield::Cover(self.0, self.1))
    }
}

pub struct KnownSink<V>(KeySet, Vec<(u32, V)>);

impl<V: Lattice> KnownSink<V> {
    pub fn push(&mut self, key: u32, bound: V) {
        if !bound.is_top() {
            self.0.insert(key);
            self.1.push((key, bound));
        }
    }

    pub fn finish(self) -> Grounded {
        Grounded(Yield::Known(self.0, Box::new(self.1)))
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
            Arc::new(move |value: &mut V, previous: Option<&V>| match previous {
                Some(previous) => value.extrapolate(previous, &thresholds),
                None => value.round_up(&thresholds),
            }) as Thresholds<V>
        });
        Grounded(Yield::Widen(keys, Box::new(rounding)))
    }
}

pub struct ReduceSink<V, E>(Vec<E>, PhantomData<V>);

impl<V: Lattice, E: Send + Sync + 'static> ReduceSink<V, E> {
    pub fn push(&mut self, captured: E) {
        self.0.push(captured);
    }

    pub fn finish(self, reduce: impl Fn(&E, &mut V) + Send + Sync + 'static) -> Grounded {
        let captured = self.0;
        let reduction: Reduction<V> = Box::new(move |value| captured.iter().for_each(|each| reduce(each, value)));
        Grounded(Yield::Reduce(Box::new(reduction)))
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
    #[inline(always)]
    fn push(&mut self, head: u32, guards: &[u32], reads: &[u32], numbers: &[u32]) -> bool {
        let Instances { covered, keys, premises, .. } = &mut self.instances;
        if self.covers {
            covered.insert(head);
        }
        let guards = guards.iter().zip(&self.frozen[..guards.len()]);
        if guards.clone().any(|(&key, frozen)| frozen.is_some_and(|(cells, own)| !cells.get(key, own))) {
            return false;
        }
        keys.push(head);
        guards.filter(|(_, frozen)| frozen.is_none()).for_each(|(&key, _)| keys.push(key));
        keys.extend_from_slice(reads);
        premises.iter_mut().for_each(|premises| premises.extend_from_slice(numbers));
        true
    }
}

pub struct InstanceSink<'a, V, E> {
    keys: KeySink<'a>,
    captured: Vec<E>,
    value: PhantomData<V>,
}

impl<V: Lattice, E: Send + Sync + 'static> InstanceSink<'_, V, E> {
    #[inline(always)]
    pub fn push(&mut self, head: u32, guards: &[u32], reads: &[u32], premises: &[u32], captured: E) {
        if self.keys.push(head, guards, reads, premises) {
            self.captured.push(captured);
        }
    }

    pub fn finish(self, function: impl Fn(&E, Inputs<'_>) -> Option<V> + Send + Sync + 'static) -> Grounded {
        Grounded(Yield::Instances(self.keys.instances, body::of_function(self.captured, function)))
    }
}
