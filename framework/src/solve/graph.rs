//! Who reads and writes which cell.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use super::Buckets;
use crate::ground::Linked;

macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// Its number, counted from zero without gaps.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

numbered! {
    /// A place that holds a lattice value.
    Cell
}
numbered! {
    /// A rule with its plain variables bound: a pure function from some cells to a contribution to one.
    Instance
}

/// The cells and rule instances of one stage. Cells of finished stages are constants and do not appear.
pub struct Graph {
    rules: Vec<Linked>,
    firsts: Vec<u32>,
    rule_of: Vec<u16>,
    /// The first cell of each table that is solved.
    bases: Vec<u32>,
    cells: u32,
    /// By cell.
    ranks: Vec<u32>,
    waiting: FixedBitSet,
    /// The instances that a strategy has to look at.
    active: Vec<Instance>,
    readers: Buckets<Instance>,
    writers: OnceLock<Buckets<Instance>>,
}

impl Graph {
    pub(crate) fn new(rules: Vec<Linked>, bases: Vec<u32>, ranks: Vec<u32>) -> Self {
        let (mut firsts, mut rule_of) = (Vec::new(), Vec::with_capacity(rules.iter().map(Linked::len).sum()));
        for (number, rule) in rules.iter().enumerate() {
            firsts.push(rule_of.len() as u32);
            rule_of.resize(rule_of.len() + rule.len(), u16::try_from(number).expect("at most 65,536 rules in a stage"));
        }
        let ((readers, writers, waiting), cells) = (Default::default(), ranks.len() as u32);
        Self { rules, firsts, rule_of, bases, cells, ranks, waiting, active: Vec::new(), readers, writers }
    }

    /// Indexes the instances that can still change something: those that read a cell and whose head is not `settled`.
    /// A cell that is `constant` wakes nobody.
    pub(crate) fn activate(&mut self, settled: &FixedBitSet, constant: &FixedBitSet, seeded: &FixedBitSet) {
        let (mut active, mut edges) = (Vec::with_capacity(self.rule_of.len()), Vec::with_capacity(self.rule_of.len()));
        self.waiting.grow(self.rule_of.len());
        for (rule, &first) in self.rules.iter().zip(&self.firsts).filter(|(rule, _)| rule.columns.len() > 1) {
            for (row, number) in rule.cells.chunks_exact(rule.columns.len()).zip(first..) {
                if !settled[row[0] as usize] {
                    active.push(Instance(number));
                    let (before, mut has_news) = (edges.len(), false);
                    for &cell in row[1..].iter().filter(|&&cell| cell < self.cells && !constant[cell as usize]) {
                        edges.push((cell, Instance(number)));
                        has_news |= seeded[cell as usize];
                    }
                    self.waiting.set(number as usize, edges.len() > before && !has_news);
                }
            }
        }
        self.readers = Buckets::new(self.cells as usize, edges.iter().copied());
        self.active = active;
    }

    /// Whether an instance reads cells that may rise, and at the start all are at bottom. It still has to fire once,
    /// but is likely to be woken anyway.
    #[inline]
    pub fn is_waiting(&self, instance: Instance) -> bool {
        self.waiting[instance.index()]
    }

    /// The [`instances`](Self::instances), sorted by the [rank](crate::Database::rank) of their heads' keys.
    pub fn in_program_order(&self) -> Vec<Instance> {
        let ranks: Vec<_> = self.active.iter().map(|&instance| self.ranks[self.head(instance).index()]).collect();
        // Coarser ranks keep a small stage from paying for the whole scale.
        let scale = ranks.iter().max().map_or(1, |&last| last as usize + 1);
        let shift = (scale / (4 * ranks.len() + 1024)).next_power_of_two().ilog2();
        let entries = ranks.iter().map(|rank| rank >> shift).zip(self.active.iter().copied());
        Buckets::new((scale >> shift) + 1, entries).into_items()
    }

    /// One more than the largest [`Cell::index`].
    pub fn cell_count(&self) -> usize {
        self.cells as usize
    }

    /// One more than the largest [`Instance::index`].
    pub fn instance_count(&self) -> usize {
        self.rule_of.len()
    }

    /// Every cell.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = Cell> + Clone + use<> {
        (0..self.cells).map(Cell)
    }

    /// The instances to solve. Those that read nothing have fired already, and those that can change nothing are left
    /// out, here and in [`readers`](Self::readers) and [`writers`](Self::writers).
    pub fn instances(&self) -> &[Instance] {
        &self.active
    }

    /// The cell that an instance joins into.
    #[inline]
    pub fn head(&self, instance: Instance) -> Cell {
        let (rule, row) = self.locate(instance);
        Cell(rule.cells[row * rule.columns.len()])
    }

    /// The `bool` cells that must all be true before an instance contributes.
    pub fn guards(&self, instance: Instance) -> impl Iterator<Item = Cell> + '_ {
        let (rule, row) = self.locate(instance);
        rule.row(row).cells[1..][..rule.guards].iter().map(|&cell| Cell(cell))
    }

    /// The cells whose values an instance reads, guards aside.
    pub fn reads(&self, instance: Instance) -> impl Iterator<Item = Cell> + '_ {
        let (rule, row) = self.locate(instance);
        rule.reads(row).cells.iter().filter(|&&cell| cell < self.cells).map(|&cell| Cell(cell))
    }

    /// The instances to fire again when a cell rises.
    #[inline]
    pub fn readers(&self, cell: Cell) -> &[Instance] {
        self.readers.get(cell.0)
    }

    /// The instances that join into a cell.
    pub fn writers(&self, cell: Cell) -> &[Instance] {
        let by_head = self.active.iter().map(|&instance| (self.head(instance).0, instance));
        self.writers.get_or_init(|| Buckets::new(self.cells as usize, by_head)).get(cell.0)
    }

    pub(crate) fn rules(&self) -> &[Linked] {
        &self.rules
    }

    pub(crate) fn bases(&self) -> &[u32] {
        &self.bases
    }

    /// Every instance, active or not.
    pub(crate) fn all(&self) -> impl Iterator<Item = Instance> + Clone + use<> {
        (0..self.rule_of.len() as u32).map(Instance)
    }

    #[inline]
    pub(crate) fn rule_number(&self, instance: Instance) -> usize {
        usize::from(self.rule_of[instance.index()])
    }

    /// An instance's rule and its row there.
    #[inline]
    pub(crate) fn locate(&self, instance: Instance) -> (&Linked, usize) {
        let number = self.rule_number(instance);
        (&self.rules[number], (instance.0 - self.firsts[number]) as usize)
    }

    /// A cell's table and slot.
    pub(crate) fn place(&self, cell: Cell) -> (u32, u32) {
        let table = self.bases.partition_point(|&base| base <= cell.0) - 1;
        (table as u32, cell.0 - self.bases[table])
    }
}
