//! Turns grounded rules into a stage's tables and instances: keys become cell numbers.

use std::any::TypeId;
use std::sync::Arc;

use rayon::prelude::*;

use super::body::Column;
use super::layout::Coverage;
use super::slots::{KeySet, Slots};
use super::widening::Named;
use super::{Body, Candidates, EVERY_KEY, Grounded, Instances, Read, TOP, Table, Tables, Yield};
use crate::rule::{Node, Rule};
use crate::{Database, RuleName};

const MEET: RuleName = RuleName { text: "Meet of the known bound and the channels", file: "", line: 0 };

/// A rule with its instances.
pub(crate) struct Linked {
    pub name: RuleName,
    pub owner: &'static str,
    /// The name of its lattice.
    pub head: &'static str,
    /// The head, the guards, then the reads.
    pub columns: Vec<Column>,
    pub guards: usize,
    /// Whether its lattice lacks a finite height.
    pub can_climb: bool,
    pub len: usize,
    /// Until the graph takes them, one for each column of each instance. A head that its channel does not cover is the
    /// shared top.
    pub cells: Vec<u32>,
    pub kept: Option<Kept>,
    /// Whether each instance gives what it reads, unchanged.
    pub copies: bool,
    pub body: Box<dyn Body>,
}

/// What explanations need of a rule's instances.
pub(crate) struct Kept {
    /// The keys behind the cells.
    pub keys: Vec<u32>,
    /// For each column, whether it reads the own channel.
    pub own: Vec<bool>,
    pub premises: Vec<Node>,
    /// For each instance, the row or the key of each premise.
    pub numbers: Vec<u32>,
}

impl Linked {
    #[inline]
    pub fn row(&self, row: u32) -> &[u32] {
        &self.cells[row as usize * self.columns.len()..][..self.columns.len()]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u32]> + Clone {
        self.cells.chunks_exact(self.columns.len())
    }
}

/// A stage whose cells are numbered.
pub(crate) struct Numbered {
    pub tables: Tables,
    pub rules: Vec<Linked>,
    pub numbering: Numbering,
    /// By cell. Empty for a stage that grows.
    pub ranks: Vec<u32>,
    pub candidates: Candidates,
}

type Unlinked<'a> = (&'a Rule, Instances, Box<dyn Body>);

/// One lattice's share of the stage.
struct Part<'a> {
    table: Table,
    rules: Vec<Unlinked<'a>>,
    widenings: Vec<Named>,
    meets: Vec<u32>,
    owner: &'static str,
}

/// With `grows`, [`link_more`] can add instances later.
pub(crate) fn link(database: &Database, heads: &[Node], grounded: Vec<(&Rule, Grounded)>, grows: bool) -> Numbered {
    let mut by_head: Vec<_> = heads.iter().map(|head| (*head, Vec::new())).collect();
    for (rule, grounded) in grounded {
        let position = heads.iter().position(|head| head.id == rule.head.id).expect("a rule is in its head's stage");
        by_head[position].1.push((rule, grounded));
    }
    let parts: Vec<_> = by_head.into_par_iter().map(|(head, rules)| lay_out(database, head, rules)).collect();

    let (mut tables, mut rules, mut widenings, mut meets) = (Tables::default(), Vec::new(), Vec::new(), Vec::new());
    for part in parts {
        tables.solving.push(part.table);
        rules.extend(part.rules);
        widenings.push(part.widenings);
        meets.push((part.owner, part.meets));
    }
    for (table, rules) in tables.solving.iter_mut().zip(&widenings).filter(|_| grows) {
        rules
            .iter()
            .flat_map(|(keys, _)| keys)
            .filter(|&&key| key != EVERY_KEY)
            .for_each(|&key| table.layout.claim(key));
    }
    claim(&mut tables, &rules, grows);
    for Read(id, _) in rules.iter().flat_map(|(_, instances, _)| &instances.sources) {
        if !heads.iter().any(|head| head.id == *id) && !tables.finished.iter().any(|table| table.node.id == *id) {
            tables.finished.push(Arc::clone(&database.tables[id]));
        }
    }
    let numbering = Numbering::new(&tables, grows);

    let numbered = rules.into_par_iter().map(|rule| numbering.number(&tables, rule));
    let rank_all = || {
        let mut ranks = Vec::with_capacity(numbering.open_cells as usize);
        tables.solving.iter().filter(|_| !grows).for_each(|table| ranks.extend(table.ranks(database)));
        ranks
    };
    let (mut linked, ranks) = rayon::join(|| numbered.collect::<Vec<_>>(), rank_all);
    for ((table, (owner, mut cells)), (_, column)) in tables.solving.iter().zip(meets).zip(&numbering.tables) {
        cells.iter_mut().for_each(|cell| *cell += column.base);
        let (columns, body) = (vec![*column; 2 + table.layout.channels.len()], table.store.meet_rule());
        linked.push(Linked {
            name: MEET,
            owner,
            head: table.node.name,
            can_climb: false,
            len: cells.len() / columns.len(),
            columns,
            guards: 0,
            cells,
            kept: None,
            copies: false,
            body,
        });
    }
    linked.retain(|rule| !rule.cells.is_empty());
    let candidates = Candidates::new(&tables, &numbering.bases(), widenings);
    Numbered { tables, rules: linked, numbering, ranks, candidates }
}

/// Links a later wave, and installs its reductions. If the cells have outgrown their numbers, `numbering` is a new one
/// and the old is returned too.
pub(crate) fn link_more(
    tables: &mut Tables,
    numbering: &mut Numbering,
    grounded: Vec<(&Rule, Grounded)>,
) -> (Vec<Linked>, Option<Numbering>) {
    let (mut rules, mut reductions) = (Vec::new(), Vec::new());
    for (rule, Grounded(grounded)) in grounded {
        match grounded {
            Yield::Instances(instances, body) if !instances.keys.is_empty() => rules.push((rule, instances, body)),
            Yield::Reduce(reduction) => reductions.push((rule.head.id, reduction)),
            _ => {}
        }
    }
    for table in &mut tables.solving {
        let own: Vec<_> =
            reductions.extract_if(.., |(id, _)| *id == table.node.id).map(|(_, reduction)| reduction).collect();
        if !own.is_empty() {
            table.store.set_reductions(own);
        }
    }
    claim(tables, &rules, true);
    let outgrown = (!numbering.fits(tables)).then(|| std::mem::replace(numbering, Numbering::new(tables, true)));
    (rules.into_iter().map(|rule| numbering.number(tables, rule)).collect(), outgrown)
}

/// Gives slots to the keys that are covered only as one of all: to those that are written, and in a stage that grows
/// to those that are read, which a later wave may write.
fn claim(tables: &mut Tables, rules: &[Unlinked<'_>], grows: bool) {
    for table in tables.solving.iter_mut().filter(|table| table.layout.covers_all) {
        for (rule, Instances { sources, keys, .. }, _) in rules {
            let columns = [rule.head.id].into_iter().chain(sources.iter().filter(|_| grows).map(|read| read.0));
            for (column, _) in columns.enumerate().filter(|&(_, id)| id == table.node.id) {
                keys.iter().skip(column).step_by(1 + sources.len()).for_each(|&key| table.layout.claim(key));
            }
        }
        table.store.grow(table.layout.len());
    }
}

fn lay_out<'a>(database: &Database, head: Node, grounded: Vec<(&'a Rule, Grounded)>) -> Part<'a> {
    let owner = grounded.first().map_or("", |(rule, _)| rule.owner);
    let mut part = Part { table: Table::new(head), rules: Vec::new(), widenings: Vec::new(), meets: Vec::new(), owner };
    let Table { layout, store, names, known_by, earlier, .. } = &mut part.table;
    names.clone_from(&database.tables[&head.id].names);
    *earlier = database.tables.get(&head.id).filter(|table| table.stage.is_some()).cloned();
    let (mut coverage, mut bounded, mut bounds) = (Coverage::default(), KeySet::default(), Vec::new());
    for (rule, Grounded(grounded)) in grounded {
        match grounded {
            Yield::Cover(channel, keys) => coverage.add(channel, &keys),
            Yield::Known(keys, rows) => {
                bounded.add_all(&keys);
                bounds.push((rule.name, rows));
            }
            Yield::Reduce(_) => unreachable!("reductions come with the waves"),
            Yield::Widen(keys, rounding) => part.widenings.push((keys, rounding)),
            Yield::Instances(mut instances, body) => {
                coverage.add(instances.channel, &std::mem::take(&mut instances.covered));
                part.rules.push((rule, instances, body));
            }
        }
    }

    let earlier_facts = || earlier.iter().flat_map(|table| table.facts());
    earlier_facts().for_each(|(key, _)| bounded.insert(key));
    store.add_bounds(bounded.len());
    layout.known = Slots::packed(&bounded, (TOP + 1..store.len()).collect());
    earlier_facts().for_each(|(key, value)| store.set(layout.known.get(key), value));
    for (rule, rows) in bounds {
        known_by.note(rule, &store.add_known(rows, &layout.known), store.len());
    }

    let rest = coverage.has_every_key().then(|| store.len());
    store.grow(store.len() + u32::from(rest.is_some()));
    known_by.needed.resize(store.len() as usize, 0);
    part.meets = layout.allocate(coverage, &bounded, store.len(), |slot| store.get(slot).at_bottom());
    rest.into_iter().for_each(|bottom| layout.cover_the_rest(bottom));
    store.grow(layout.len());
    part
}

/// Numbers the cells of all tables in one sequence, those that are solved first.
pub(crate) struct Numbering {
    tables: Vec<(TypeId, Column)>,
    open_tables: usize,
    pub open_cells: u32,
}

impl Numbering {
    /// With `grows`, a table that can gain cells gets numbers to spare.
    fn new(tables: &Tables, grows: bool) -> Self {
        let (mut numbering, mut base) =
            (Self { tables: Vec::new(), open_tables: tables.solving.len(), open_cells: 0 }, 0);
        for number in 0..(tables.solving.len() + tables.finished.len()) as u32 {
            let (table, is_open) = (tables.get(number), (number as usize) < tables.solving.len());
            numbering.tables.push((table.node.id, Column { table: number, base }));
            base += if grows && is_open && table.layout.covers_all { 2 * table.store.len() } else { table.store.len() };
            numbering.open_cells = if is_open { base } else { numbering.open_cells };
        }
        numbering
    }

    fn fits(&self, tables: &Tables) -> bool {
        let bases = self.bases();
        let ends = bases[1..].iter().chain([&self.open_cells]);
        tables.solving.iter().zip(&bases).zip(ends).all(|((table, base), end)| base + table.store.len() <= *end)
    }

    /// The first cell of each table that is solved.
    pub fn bases(&self) -> Vec<u32> {
        self.tables[..self.open_tables].iter().map(|(_, column)| column.base).collect()
    }

    pub fn base(&self, table: u32) -> u32 {
        self.tables[table as usize].1.base
    }

    fn find(&self, lattice: TypeId) -> Option<Column> {
        self.tables.iter().find(|(id, _)| *id == lattice).map(|(_, column)| *column)
    }

    fn number(&self, tables: &Tables, rule: Unlinked<'_>) -> Linked {
        let (rule, Instances { channel, sources, guards, keys: mut cells, premises, copies, .. }, body) = rule;
        let reads: Vec<_> = [Read(rule.head.id, false)].into_iter().chain(sources).collect();
        let columns: Vec<_> = reads.iter().map(|read| self.find(read.0).expect("numbered above")).collect();
        let own = reads.iter().map(|read| read.1).collect();
        let kept = premises.map(|numbers| Kept { keys: cells.clone(), own, premises: rule.premise_nodes(), numbers });
        for (position, (column, Read(_, own))) in columns.iter().zip(&reads).enumerate() {
            let layout = &tables.get(column.table).layout;
            let written = layout.channel(channel).filter(|_| position == 0).map(|at| &layout.channels[at].1);
            let keys = cells.chunks_exact_mut(columns.len()).map(|row| &mut row[position]);
            match written.or((!own).then_some(&layout.cells)) {
                Some(slots) => slots.replace_all(keys, column.base),
                None => keys.for_each(|key| *key = column.base + layout.read(*key, true)),
            }
        }
        Linked {
            name: rule.name,
            owner: rule.owner,
            head: rule.head.name,
            can_climb: !tables.get(columns[0].table).store.finite_height(),
            len: cells.len() / columns.len(),
            columns,
            guards,
            cells,
            kept,
            copies,
            body,
        }
    }
}
