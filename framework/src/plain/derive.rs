//! Derives plain relations, recursive ones included: the rules take turns until none adds a row.

use std::any::{Any, TypeId};
use std::cell::{RefCell, RefMut};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use hashbrown::{HashMap, HashSet};

use super::index::{Columns, Rows};
use super::join::{GrowingIndex, Join};
use super::meter::{Interrupted, Meter};
use super::{Database, Relation, Shared, Stored};
use crate::rule::{Action, Rule};
use crate::schedule::Stage;
use crate::statistics::{DerivationStatistics, RelationStatistics, StageStatistics};
use crate::{Error, Field, Settings};

/// What can be done with a relation whose type is not known.
#[derive(Clone, Copy)]
pub(crate) struct RowType {
    new: fn(input: Option<&Shared>, is_recursive: bool, explain: bool) -> Box<dyn AnyGrowing>,
    pub len: fn(&Shared) -> usize,
    pub fields: fn(&Shared, u32) -> Vec<Field<'_>>,
    row_size: usize,
}

impl RowType {
    pub fn of<R: Relation>() -> Self {
        fn rows<R: Relation>(stored: &Shared) -> &[R::Row] {
            stored.downcast_ref::<Rows<R::Row>>().expect(OWN_TYPE).all()
        }
        Self {
            new: |input, is_recursive, explain| {
                let seen = (is_recursive || !R::IS_BAG).then(HashSet::new);
                let mut fresh = Fresh { rows: Vec::new(), seen, origins: explain.then(Origins::default) };
                input.into_iter().flat_map(rows::<R>).for_each(|row| fresh.add(row.clone(), GIVEN, &[]));
                let rows = RefCell::new(std::mem::take(&mut fresh.rows));
                Box::new(Growing { rows, fresh: RefCell::new(fresh), indexes: RefCell::default() })
            },
            len: |stored| rows::<R>(stored).len(),
            fields: |stored, number| R::fields(&rows::<R>(stored)[number as usize]),
            row_size: size_of::<R::Row>(),
        }
    }
}

const OWN_TYPE: &str = "rows are read as their relation's type";
/// In place of a rule's number, for a row that was inserted.
const GIVEN: u32 = u32::MAX;

/// For each row, the rule that first gave it and the numbers of that rule's premises.
#[derive(Default)]
struct Origins {
    rules_and_starts: Vec<(u32, u32)>,
    numbers: Vec<u32>,
}

pub(crate) struct Provenance {
    rules: Vec<Rule>,
    origins: Origins,
}

impl Provenance {
    /// `None` for a row that was inserted.
    pub fn of(&self, row: u32) -> Option<(&Rule, &[u32])> {
        let (rule, start) = self.origins.rules_and_starts[row as usize];
        let rule = self.rules.get(rule as usize)?;
        Some((rule, &self.origins.numbers[start as usize..][..rule.premises.len()]))
    }
}

/// The rows that the running rule has added. It does not see them before its next turn.
pub struct Fresh<T> {
    rows: Vec<T>,
    seen: Option<HashSet<T>>,
    origins: Option<Origins>,
}

impl<T: Clone + Eq + Hash> Fresh<T> {
    #[inline]
    pub fn insert(&mut self, row: T, premises: &[u32], meter: &Meter<'_>) {
        self.add(row, meter.rule, premises);
    }

    #[inline]
    fn add(&mut self, row: T, rule: u32, premises: &[u32]) {
        if self.seen.as_mut().is_none_or(|seen| seen.insert(row.clone())) {
            self.rows.push(row);
            if let Some(Origins { rules_and_starts, numbers }) = &mut self.origins {
                rules_and_starts.push((rule, numbers.len() as u32));
                numbers.extend_from_slice(premises);
            }
        }
    }
}

/// A relation that is being derived.
pub struct Growing<T> {
    rows: RefCell<Vec<T>>,
    fresh: RefCell<Fresh<T>>,
    /// By the mask of their columns.
    indexes: RefCell<HashMap<u32, Rc<RefCell<GrowingIndex<T>>>>>,
}

impl<T: Clone + Eq + Hash> Growing<T> {
    pub fn open(&self) -> RefMut<'_, Fresh<T>> {
        self.fresh.borrow_mut()
    }

    fn index(&self, (mask, hash): Columns<T>) -> Rc<RefCell<GrowingIndex<T>>> {
        Rc::clone(
            self.indexes.borrow_mut().entry(mask).or_insert_with(|| Rc::new(RefCell::new(GrowingIndex::new(hash)))),
        )
    }

    pub fn take(&self, rows: impl IntoIterator<Item = T>, meter: &Meter<'_>) {
        let mut fresh = self.open();
        rows.into_iter().for_each(|row| fresh.insert(row, &[], meter));
    }
}

trait AnyGrowing: Any {
    /// Shows the fresh rows to the rules. Returns how many there were.
    fn flush(&self) -> usize;
    fn finish(self: Box<Self>) -> (Shared, Option<Origins>);
}

impl<T: Send + Sync + 'static> AnyGrowing for Growing<T> {
    fn flush(&self) -> usize {
        let (mut rows, mut fresh) = (self.rows.borrow_mut(), std::mem::take(&mut self.fresh.borrow_mut().rows));
        let count = fresh.len();
        if rows.is_empty() {
            *rows = fresh
        } else {
            rows.append(&mut fresh)
        }
        count
    }

    fn finish(self: Box<Self>) -> (Shared, Option<Origins>) {
        (Arc::new(Rows::new(self.rows.into_inner())), self.fresh.into_inner().origins)
    }
}

/// What a rule with a plain head runs in.
pub struct Scope<'a> {
    database: &'a Database,
    growing: &'a [(TypeId, Box<dyn AnyGrowing>)],
}

impl<'a> Scope<'a> {
    pub fn database(&self) -> &'a Database {
        self.database
    }

    pub fn head<R: Relation>(&self) -> &'a Growing<R::Row> {
        self.find::<R>().expect("a rule runs in the stage of its head")
    }

    pub fn join<R: Relation, B>(&self, columns: Option<Columns<R::Row>>) -> Join<'a, R::Row, B> {
        match self.find::<R>() {
            Some(growing) => Join::growing(&growing.rows, columns.map(|columns| growing.index(columns))),
            None => Join::finished(self.database.source::<R>(columns)),
        }
    }

    fn find<R: Relation>(&self) -> Option<&'a Growing<R::Row>> {
        let (_, growing) = self.growing.iter().find(|(id, _)| *id == TypeId::of::<R>())?;
        Some((&**growing as &dyn Any).downcast_ref().expect(OWN_TYPE))
    }
}

/// One turn of a rule: it adds what follows from the rows that are new to it.
pub type Step<'a> = Box<dyn FnMut(&mut Meter<'_>) -> Result<(), Interrupted> + 'a>;

pub fn step<'a>(turn: impl FnMut(&mut Meter<'_>) -> Result<(), Interrupted> + 'a) -> Step<'a> {
    Box::new(turn)
}

pub(crate) struct Derived {
    pub relations: Vec<Stored>,
    pub statistics: StageStatistics,
}

pub(crate) fn derive(
    database: &Database,
    stage: &Stage,
    settings: &Settings,
    steps_left: u64,
) -> Result<Derived, Error> {
    let (started, Stage { heads, rules, .. }) = (Instant::now(), stage);
    let is_recursive = rules.iter().flat_map(|rule| &rule.reads).any(|read| stage.has_head(read.on.id));
    let start = |head: &crate::rule::Node| {
        let input = database.relations.get(&head.id).map(|stored| &stored.rows);
        (head.id, (head.row_type().new)(input, is_recursive, settings.explain))
    };
    let growing: Vec<_> = heads.iter().map(start).collect();
    let meter = Meter::new(database, &settings.budget, steps_left);
    let derivations = take_turns(&Scope { database, growing: &growing }, rules, is_recursive, meter)?;

    let finish = |(&node, (_, growing)): (_, (_, Box<dyn AnyGrowing>))| {
        let (rows, origins) = growing.finish();
        let provenance = origins.map(|origins| Arc::new(Provenance { rules: rules.clone(), origins }));
        Stored { node, rows, provenance, is_derived: true }
    };
    let relations: Vec<_> = heads.iter().zip(growing).map(finish).collect();
    let describe = |stored: &Stored| RelationStatistics {
        name: stored.node.name,
        owner: stage.owner(stored.node.id),
        rows: stored.len(),
        bytes: stored.len() * stored.node.row_type().row_size,
    };
    let statistics = StageStatistics {
        relations: heads.iter().map(|head| head.name).collect(),
        ground_time: started.elapsed(),
        derived: relations.iter().map(describe).collect(),
        derivations,
        ..Default::default()
    };
    Ok(Derived { relations, statistics })
}

fn take_turns(
    scope: &Scope<'_>,
    rules: &[Rule],
    is_recursive: bool,
    mut meter: Meter<'_>,
) -> Result<Vec<DerivationStatistics>, Error> {
    let start = |rule: &Rule| {
        let Action::Derive(start) = rule.action else { unreachable!("a stage holds one kind of relation") };
        start(scope)
    };
    let mut steps: Vec<_> = rules.iter().map(start).collect();
    let blank =
        |rule: &Rule| DerivationStatistics { name: rule.name, owner: rule.owner, rows: 0, time: Default::default() };
    let mut statistics: Vec<_> = rules.iter().map(blank).collect();
    let mut clock = Instant::now();
    loop {
        let mut has_grown = false;
        for ((number, step), figures) in (0..).zip(&mut steps).zip(&mut statistics) {
            meter.rule = number;
            let rule = &rules[number as usize];
            step(&mut meter).map_err(|Interrupted| Error::Interrupted { rule: rule.name, relation: rule.head.name })?;
            let added: usize = scope.growing.iter().map(|(_, growing)| growing.flush()).sum();
            let before = std::mem::replace(&mut clock, Instant::now());
            (figures.rows, figures.time) = (figures.rows + added, figures.time + (clock - before));
            has_grown |= added > 0;
        }
        meter.is_first = false;
        if !(is_recursive && has_grown) {
            return Ok(statistics);
        }
    }
}
