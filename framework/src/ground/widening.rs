//! The cells that `widen` rules name, until it is known which of them lie on a cycle.

use std::any::Any;

use super::{EVERY_KEY, Table, Tables};
use crate::{Settings, Widening};

/// What one `widen` rule has yielded: its keys, and how to round each.
pub(super) type Named = (Vec<u32>, Box<dyn Any + Send>);

struct OfRule {
    table: u32,
    /// The number of the table's first cell.
    base: u32,
    is_for_every_key: bool,
    /// The slots of the channels at the rule's keys, each with its row.
    slots: Vec<(u32, usize)>,
    rounding: Box<dyn Any + Send>,
}

pub(crate) struct Candidates(Vec<OfRule>);

impl Candidates {
    /// Takes the rules by table.
    pub(super) fn new(tables: &Tables, bases: &[u32], rules: Vec<Vec<Named>>) -> Self {
        let of_table = |(table, rules): (u32, Vec<Named>)| {
            rules.into_iter().map(move |(keys, rounding)| OfRule {
                table,
                base: bases[table as usize],
                is_for_every_key: keys.first() == Some(&EVERY_KEY),
                slots: slots_at(tables.get(table), &keys),
                rounding,
            })
        };
        Self((0..).zip(rules).flat_map(of_table).collect())
    }

    pub fn cells(&self) -> impl Iterator<Item = u32> + Clone {
        self.0.iter().flat_map(|rule| rule.slots.iter().map(|&(slot, _)| rule.base + slot))
    }

    /// Gives the chosen cells their thresholds.
    pub fn widen(self, tables: &mut Tables, settings: &Settings, is_chosen: impl Fn(u32) -> bool) {
        let delay = if let Widening::Classic { delay } = settings.widening { Some(delay) } else { None };
        for OfRule { table, base, mut slots, rounding, .. } in self.0 {
            slots.retain(|&(slot, _)| is_chosen(base + slot));
            tables.open(table).store.widen_at(rounding, &slots);
            tables.open(table).store.set_delay(delay);
        }
    }

    /// For a stage that grows, in which any may come to lie on a cycle, and so may the cells of later waves.
    pub fn widen_all(self, tables: &mut Tables, settings: &Settings) {
        for rule in self.0.iter().filter(|rule| rule.is_for_every_key) {
            tables.open(rule.table).store.widen_later(&*rule.rounding);
        }
        self.widen(tables, settings, |_| true);
    }
}

fn slots_at(table: &Table, keys: &[u32]) -> Vec<(u32, usize)> {
    let channels = table.layout.channels.iter().map(|(_, slots)| slots);
    if keys.first() == Some(&EVERY_KEY) {
        return channels.flat_map(|slots| slots.iter()).map(|(_, slot)| (slot, 0)).collect();
    }
    let slots = channels.flat_map(|slots| keys.iter().enumerate().map(|(row, &key)| (slots.get(key), row)));
    slots.filter(|&(slot, _)| slot >= table.layout.first_solved).collect()
}
