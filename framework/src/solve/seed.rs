//! Fires the instances whose inputs cannot change, so that they need no place in the graph.
//!
//! Each would give the same at any time of the solve, so the fixpoint is the same. One pass in the order of the rules
//! is enough to spare most of them, and is the same for every strategy.

use fixedbitset::FixedBitSet;

use super::graph::Bound;
use crate::ground::{Linked, Rise, Tables};

/// What is known once they have fired.
pub(super) struct Seeded {
    pub top: FixedBitSet,
    /// The cells that never change, and so wake nobody.
    pub constant: FixedBitSet,
    pub written: FixedBitSet,
    /// By rule, the rows that may still have something to give, in order.
    pub left: Vec<Vec<u32>>,
}

/// A bit for each cell, set for the top that starts each table.
pub(super) fn shared_tops(bases: &[u32], cells: usize) -> FixedBitSet {
    let mut top = FixedBitSet::with_capacity(cells);
    bases.iter().for_each(|&base| top.insert(base as usize));
    top
}

/// Those that read nothing go first, since they make others' inputs top, and meets last. Which cycles are left, and so
/// which cells are widened, follows from this order. It therefore goes by names, not by how the stage was put together.
pub(super) fn order_of_rules(rules: &[Linked]) -> Vec<usize> {
    let place = |Linked { columns, name, head, .. }: &Linked| {
        (columns.len() > 1, name.file.is_empty(), *head, name.file, name.line)
    };
    let mut order = Vec::from_iter(0..rules.len());
    order.sort_by_key(|&number| place(&rules[number]));
    order
}

/// The writers of `may_be_widened` have to wait until it is known whether their values are rounded.
pub(super) fn seed(rules: &[Linked], bases: &[u32], may_be_widened: &FixedBitSet, tables: &mut Tables) -> Seeded {
    let count = may_be_widened.len();
    let (mut top, mut written) = (shared_tops(bases, count), FixedBitSet::with_capacity(count));
    let (mut constant, mut left) = (top.clone(), vec![Vec::new(); rules.len()]);
    for (table, &base) in tables.solving.iter().zip(bases) {
        constant.insert_range(base as usize..(base + table.layout.first_solved) as usize);
    }
    for number in order_of_rules(rules) {
        let (rule, left) = (&rules[number], &mut left[number]);
        left.reserve(if rule.columns.len() > 1 { rule.len } else { 0 });
        for (row, cells) in rule.rows().enumerate() {
            let (head, bound) = (cells[0] as usize, Bound { number, rule, row, cells });
            if top[head] {
                continue;
            }
            if may_be_widened[head]
                || cells[1..].iter().any(|&cell| (cell as usize) < count && !constant[cell as usize])
            {
                left.push(row as u32);
            } else if bound.guards().iter().all(|&guard| top[guard as usize]) {
                written.insert(head);
                if bound.fire(tables) == Rise::ToTop {
                    top.insert(head);
                    constant.insert(head);
                }
            }
        }
    }
    Seeded { top, constant, written, left }
}
