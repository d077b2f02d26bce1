//! Derives plain relations, recursive ones included, by ascent's semi-naive evaluation.
//!
//! A rule that reaches a clause over a growing relation waits there, as a closure that holds its bindings. ascent
//! joins the waiting rules with the rows, and each pair resumes once. So every join has two clauses, and one ascent
//! program serves all rules.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::hash::Hash;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use ascent::ascent_run;
use hashbrown::HashSet;

use super::index::{Column, Rows, Source};
use super::{Database, Relation, Shared};
use crate::rule::{Action, Node, Rule, Storage};

pub(crate) type NewRows = fn(Option<&Shared>, bool) -> Box<dyn Growing>;

pub(crate) fn new_rows<R: Relation>(input: Option<&Shared>, is_recursive: bool) -> Box<dyn Growing> {
    let seen = (is_recursive || !R::IS_BAG).then(HashSet::new);
    let mut rows = GrowingRows::<R::Row> { rows: Vec::new(), seen, clauses: Vec::new(), offered: 0 };
    let input = input.and_then(|input| input.downcast_ref::<Rows<R::Row>>());
    input.into_iter().flat_map(Rows::all).for_each(|row| rows.insert(row.clone()));
    Box::new(rows)
}

/// Evaluates the rules of mutually recursive relations, and returns the rows of each.
pub(crate) fn derive(database: &Database, heads: &[Node], rules: &[Rule]) -> Vec<Shared> {
    let is_recursive =
        rules.iter().flat_map(|rule| &rule.reads).any(|read| heads.iter().any(|head| head.id == read.on.id));
    let growing = heads.iter().map(|head| match head.storage {
        Storage::Rows(new) => (head.id, new(database.relations.get(&head.id), is_recursive)),
        Storage::Cells { .. } => unreachable!("a stage holds one kind of relation"),
    });
    let mut scope = Scope { database, growing: growing.collect(), clauses: 0, waiting: Vec::new(), events: Vec::new() };
    for rule in rules {
        if let Action::Derive(derive) = rule.action {
            derive(&mut scope);
        }
    }
    let first = scope.take_events();
    let scope = RefCell::new(scope);
    ascent_run! {
        relation event(Event) = first.into_iter().map(|event| (event,)).collect();
        relation waiting(Probe, u32);
        relation offered(Probe, u32);

        waiting(probe, rule) <-- event(?Event::Waits(probe, rule));
        offered(probe, row) <-- event(?Event::Offers(probe, row));
        event(next) <-- waiting(probe, rule), offered(probe, row), for next in scope.borrow_mut().resume(*rule, *row);
    };
    scope.into_inner().growing.into_iter().map(|(_, rows)| rows.finish()).collect()
}

/// A clause over a growing relation, and the hash of the value that it looks up.
type Probe = (u32, u64);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Event {
    Waits(Probe, u32),
    Offers(Probe, u32),
}

pub(crate) trait Growing: Any {
    /// Offers the rows that are new to each clause that reads them.
    fn offer(&mut self, events: &mut Vec<Event>);
    fn finish(self: Box<Self>) -> Shared;
}

struct GrowingRows<T> {
    rows: Vec<T>,
    seen: Option<HashSet<T>>,
    clauses: Vec<(u32, Option<Column<T>>)>,
    offered: usize,
}

impl<T: Clone + Eq + Hash> GrowingRows<T> {
    fn insert(&mut self, row: T) {
        if self.seen.as_mut().is_none_or(|seen| seen.insert(row.clone())) {
            self.rows.push(row);
        }
    }
}

impl<T: Send + Sync + 'static> Growing for GrowingRows<T> {
    fn offer(&mut self, events: &mut Vec<Event>) {
        for &(clause, column) in &self.clauses {
            events.extend(
                (self.offered..self.rows.len()).map(|row| {
                    Event::Offers((clause, column.map_or(0, |(_, hash)| hash(&self.rows[row]))), row as u32)
                }),
            );
        }
        self.offered = self.rows.len();
    }

    fn finish(self: Box<Self>) -> Shared {
        Arc::new(Rows::new(self.rows))
    }
}

type Resume<'a> = Rc<dyn Fn(&mut Scope<'a>, u32) + 'a>;

/// What a rule with a plain head runs in.
pub struct Scope<'a> {
    database: &'a Database,
    growing: Vec<(TypeId, Box<dyn Growing>)>,
    clauses: u32,
    waiting: Vec<Resume<'a>>,
    events: Vec<Event>,
}

/// A relation that is being derived.
pub struct Target<T>(usize, PhantomData<T>);

/// The relation of one clause.
pub enum Reader<'a, T> {
    Finished(Source<'a, T>),
    Growing(Target<T>, u32),
}

impl<T> Clone for Target<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Target<T> {}

impl<T> Clone for Reader<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Reader<'_, T> {}

impl<'a> Scope<'a> {
    pub fn database(&self) -> &'a Database {
        self.database
    }

    pub fn target<R: Relation>(&self) -> Target<R::Row> {
        self.find::<R>().expect("a rule runs in the stage of its head")
    }

    pub fn source<R: Relation>(&mut self, column: Option<Column<R::Row>>) -> Reader<'a, R::Row> {
        let Some(target) = self.find::<R>() else { return Reader::Finished(self.database.source::<R>(column)) };
        self.clauses += 1;
        let clause = self.clauses;
        self.rows(target).clauses.push((clause, column));
        Reader::Growing(target, clause)
    }

    pub fn insert<T: Clone + Eq + Hash + 'static>(&mut self, target: Target<T>, row: T) {
        self.rows(target).insert(row);
    }

    /// Runs `rest` on each row that may match, now or when it is derived.
    pub fn each<T: Clone + 'static>(&mut self, reader: Reader<'a, T>, hash: u64, rest: impl Fn(&mut Self, &T) + 'a) {
        match reader {
            Reader::Finished(source) => source.candidates(hash).for_each(|row| rest(self, row)),
            Reader::Growing(target, clause) => {
                self.events.push(Event::Waits((clause, hash), self.waiting.len() as u32));
                self.waiting.push(Rc::new(move |scope, row| {
                    let row = scope.rows(target).rows[row as usize].clone();
                    rest(scope, &row);
                }));
            }
        }
    }

    fn find<R: Relation>(&self) -> Option<Target<R::Row>> {
        self.growing.iter().position(|(id, _)| *id == TypeId::of::<R>()).map(|at| Target(at, PhantomData))
    }

    fn rows<T: 'static>(&mut self, target: Target<T>) -> &mut GrowingRows<T> {
        (&mut *self.growing[target.0].1 as &mut dyn Any).downcast_mut().expect("a target has its relation's type")
    }

    fn resume(&mut self, rule: u32, row: u32) -> Vec<Event> {
        Rc::clone(&self.waiting[rule as usize])(self, row);
        self.take_events()
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.growing.iter_mut().for_each(|(_, rows)| rows.offer(&mut self.events));
        std::mem::take(&mut self.events)
    }
}
