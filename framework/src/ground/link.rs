//! Turns grounded rules into a stage's tables and instances: keys become cell numbers.

use std::any::{Any, TypeId};
use std::sync::Arc;

use rayon::prelude::*;

use super::body::Column;
use super::{Body, Grounded, Instances, Read, TOP, Table, Tables, Yield};
use crate::rule::{Node, Rule};
use crate::solve::cells_on_cycles;
use crate::{Database, RuleName};

const MEET: RuleName = RuleName { text: "Meet of the known bound and the channels", file: "", line: 0 };

/// A rule with its instances.
pub(crate) struct Linked {
    pub name: RuleName,
    pub owner: &'static str,
    /// The head, the guards, then the reads.
    pub columns: Vec<Column>,
    pub guards: usize,
    /// Whether its lattice lacks a finite height.
    pub can_climb: bool,
    pub len: usize,
    /// Until the graph takes them, one for each column of each instance. A head that its channel does not cover is the shared top.
    pub cells: Vec<u32>,
    /// The keys behind `cells`, and for each column whether it reads the own channel, if kept for explanations.
    pub keys: Option<(Vec<u32>, Vec<bool>)>,
    pub body: Box<dyn Body>,
}

impl Linked {
    pub fn rows(&self) -> impl Iterator<Item = &[u32]> {
        self.cells.chunks_exact(self.columns.len())
    }
}

/// A stage whose cells are numbered.
pub(crate) struct Numbered {
    pub tables: Tables,
    pub rules: Vec<Linked>,
    /// The first cell of each table that is solved.
    pub bases: Vec<u32>,
    /// By cell.
    pub ranks: Vec<u32>,
}

type Widening = (Vec<u32>, Box<dyn Any + Send>);

/// One lattice's share of the stage.
struct Part<'a> {
    table: Table,
    rules: Vec<(&'a Rule, Instances, Box<dyn Body>)>,
    widenings: Vec<Widening>,
    meets: Vec<u32>,
    owner: &'static str,
}

pub(crate) fn link(database: &Database, heads: &[Node], grounded: Vec<(&Rule, Grounded)>, keep_keys: bool) -> Numbered {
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
    let mut numbering = Numbering { tables: Vec::new(), cells: 0 };
    tables.solving.iter().for_each(|table| numbering.add(table));
    let open_cells = numbering.cells;
    for Read(id, _) in rules.iter().flat_map(|(_, instances, _)| &instances.sources) {
        if numbering.find(*id).is_none() {
            numbering.add(&database.tables[id]);
            tables.finished.push(Arc::clone(&database.tables[id]));
        }
    }

    let numbered = rules.into_par_iter().map(|rule| numbering.number(&tables, rule, keep_keys));
    let mut linked: Vec<_> = numbered.collect();
    for ((table, (owner, mut cells)), (_, column)) in tables.solving.iter().zip(meets).zip(&numbering.tables) {
        cells.iter_mut().for_each(|cell| *cell += column.base);
        let (columns, body) = (vec![*column; 2 + table.layout.channels.len()], table.store.meet_rule());
        linked.push(Linked {
            name: MEET,
            owner,
            can_climb: false,
            len: cells.len() / columns.len(),
            columns,
            guards: 0,
            cells,
            keys: None,
            body,
        });
    }
    linked.retain(|rule| !rule.cells.is_empty());
    let bases = numbering.tables[..heads.len()].iter().map(|(_, column)| column.base).collect();
    let mut ranks = Vec::with_capacity(open_cells as usize);
    tables.solving.iter().for_each(|table| ranks.extend(table.ranks(database)));
    let mut numbered = Numbered { tables, rules: linked, bases, ranks };
    widen(&mut numbered, widenings);
    numbered
}

fn lay_out<'a>(database: &Database, head: Node, grounded: Vec<(&'a Rule, Grounded)>) -> Part<'a> {
    let owner = grounded.first().map_or("", |(rule, _)| rule.owner);
    let mut part = Part { table: Table::new(head), rules: Vec::new(), widenings: Vec::new(), meets: Vec::new(), owner };
    let Table { layout, store, known_by, earlier, .. } = &mut part.table;
    *earlier = database.tables.get(&head.id).filter(|table| table.stage.is_some()).cloned();
    for (key, value) in earlier.iter().flat_map(|table| table.facts()) {
        *layout.known.entry(key) = store.len();
        store.push(value);
    }
    known_by.resize(store.len() as usize, None);
    for (rule, Grounded(grounded)) in grounded {
        match grounded {
            Yield::Cover(channel, keys) => layout.cover(channel, &keys),
            Yield::Known(rows) => store.add_known(rows, &mut |key, free| {
                let slot = layout.known.entry(key);
                if *slot == TOP {
                    *slot = free;
                    known_by.push(Some(rule.name));
                }
                *slot
            }),
            Yield::Widen(keys, rounding) => part.widenings.push((keys, rounding)),
            Yield::Instances(mut instances, body) => {
                layout.cover(instances.channel, &std::mem::take(&mut instances.covered));
                part.rules.push((rule, instances, body));
            }
        }
    }
    part.meets = layout.allocate(store.len(), |slot| store.get(slot).at_bottom());
    store.grow(layout.len());
    part
}

/// Numbers the cells of all tables in one sequence.
struct Numbering {
    tables: Vec<(TypeId, Column)>,
    cells: u32,
}

impl Numbering {
    fn add(&mut self, table: &Table) {
        self.tables.push((table.node.id, Column { table: self.tables.len() as u32, base: self.cells }));
        self.cells += table.store.len();
    }

    fn find(&self, lattice: TypeId) -> Option<Column> {
        self.tables.iter().find(|(id, _)| *id == lattice).map(|(_, column)| *column)
    }

    fn number(&self, tables: &Tables, rule: (&Rule, Instances, Box<dyn Body>), keep_keys: bool) -> Linked {
        let (rule, Instances { channel, sources, guards, keys: mut cells, .. }, body) = rule;
        let reads: Vec<_> = [Read(rule.head.id, false)].into_iter().chain(sources).collect();
        let columns: Vec<_> = reads.iter().map(|read| self.find(read.0).expect("numbered above")).collect();
        let keys = keep_keys.then(|| (cells.clone(), reads.iter().map(|read| read.1).collect()));
        for (position, (column, Read(_, own))) in columns.iter().zip(&reads).enumerate() {
            let layout = &tables.get(column.table).layout;
            let written = layout.channel(channel).filter(|_| position == 0).map(|at| &layout.channels[at].1);
            for cell in cells.iter_mut().skip(position).step_by(columns.len()) {
                *cell = column.base + written.map_or_else(|| layout.read(*cell, *own), |slots| slots.get(*cell));
            }
        }
        Linked {
            name: rule.name,
            owner: rule.owner,
            can_climb: !tables.get(columns[0].table).store.finite_height(),
            len: cells.len() / columns.len(),
            columns,
            guards,
            cells,
            keys,
            body,
        }
    }
}

/// Installs the thresholds of those candidates that lie on a cycle.
fn widen(Numbered { tables, rules, bases, ranks }: &mut Numbered, widenings: Vec<Vec<Widening>>) {
    if widenings.iter().all(Vec::is_empty) {
        return;
    }
    let slots_of = |table: &Table, key| {
        table.layout.channels.iter().map(|(_, slots)| slots.get(key)).collect::<smallvec::SmallVec<[_; 4]>>()
    };
    let candidates = widenings.iter().zip(&tables.solving).zip(&*bases).flat_map(|((rules, table), base)| {
        rules.iter().flat_map(|(keys, _)| keys).flat_map(move |&key| slots_of(table, key)).map(move |slot| base + slot)
    });
    let on_cycle = cells_on_cycles(rules, ranks.len(), |table| !tables.get(table).store.finite_height(), candidates);
    for ((rules, table), base) in widenings.into_iter().zip(&mut tables.solving).zip(&*bases) {
        for (keys, rounding) in rules {
            let rows = keys.iter().enumerate();
            let slots = rows.flat_map(|(row, &key)| slots_of(table, key).into_iter().map(move |slot| (slot, row)));
            let widened: Vec<_> = slots.filter(|&(slot, _)| slot != TOP && on_cycle[(base + slot) as usize]).collect();
            table.store.widen_at(rounding, &widened);
        }
    }
}
