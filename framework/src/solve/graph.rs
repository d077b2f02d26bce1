//! Who reads and writes which cell.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use hashbrown::HashSet;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::Buckets;
use crate::ground::{Inputs, Linked, Numbering, Operands, Rise, Tables, Value};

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
///
/// Instances are numbered and stored by the [rank](crate::Database::rank) of their heads, so that a solve which follows
/// the program reads memory in order.
pub struct Graph {
    rules: Vec<Linked>,
    /// For each instance: its rule, its row there, and its cells.
    records: Vec<u32>,
    starts: Vec<u32>,
    /// The first cell of each table that is solved.
    bases: Vec<u32>,
    cells: u32,
    /// The instances that a strategy has to look at, which are numbered first.
    active: Vec<Instance>,
    waiting: FixedBitSet,
    readers: Buckets<Instance>,
    /// In place of `readers`, if the graph grows.
    growing_readers: Vec<SmallVec<[Instance; 4]>>,
    writers: OnceLock<Buckets<Instance>>,
}

/// What is known of the cells once the instances that read nothing have fired.
pub(crate) struct Seeded {
    pub top: FixedBitSet,
    /// Those that never change, and so wake nobody.
    pub constant: FixedBitSet,
    pub written: FixedBitSet,
}

/// The fields of a record before its cells.
const HEADER: usize = 2;

/// How many instances repay a second thread.
const WORTH_TWO_THREADS: usize = 20_000;

/// Consecutive buckets of a counting sort, and the room for their instances.
struct Share<'a> {
    first_bucket: usize,
    /// For each bucket, its next instance and where that one's record goes.
    next: &'a mut [[u32; 2]],
    starts: &'a mut [u32],
    records: &'a mut [u32],
}

impl Share<'_> {
    fn halves(self) -> [Self; 2] {
        let middle =
            self.next.partition_point(|next| (next[0] as usize) < self.starts.len() / 2).min(self.next.len() - 1);
        let [instance, start] = self.next[middle].map(|position| position as usize);
        let (next, starts, records) =
            (self.next.split_at_mut(middle), self.starts.split_at_mut(instance), self.records.split_at_mut(start));
        [
            Self { first_bucket: 0, next: next.0, starts: starts.0, records: records.0 },
            Self { first_bucket: middle, next: next.1, starts: starts.1, records: records.1 },
        ]
    }

    fn fill(self, rules: &[Linked], bucket: impl Fn(&[u32]) -> Option<usize>) {
        let Some(&[first_instance, first_start]) = self.next.first() else { return };
        for (number, rule) in (0..).zip(rules) {
            for (row, cells) in (0..).zip(rule.rows()) {
                let own = bucket(cells).and_then(|bucket| self.next.get_mut(bucket.wrapping_sub(self.first_bucket)));
                let Some([instance, start]) = own else { continue };
                let record = &mut self.records[(*start - first_start) as usize..][..HEADER + cells.len()];
                (record[0], record[1], self.starts[(*instance - first_instance) as usize]) = (number, row, *start);
                record[HEADER..].iter_mut().zip(cells).for_each(|(field, &cell)| *field = cell);
                (*instance, *start) = (*instance + 1, *start + record.len() as u32);
            }
        }
    }
}

impl Graph {
    /// Instances that read nothing, or whose head is top already, are kept only with `keep_all`.
    pub(crate) fn new(mut rules: Vec<Linked>, bases: Vec<u32>, ranks: &[u32], seeded: &Seeded, keep_all: bool) -> Self {
        // Coarser ranks keep a small stage from paying for the whole scale.
        let scale = ranks.iter().max().map_or(1, |&last| last as usize + 1);
        let shift = (scale / (4 * rules.iter().map(|rule| rule.len).sum::<usize>() + 1024)).next_power_of_two().ilog2();
        let idle = (scale >> shift) + 1;
        let bucket = |row: &[u32]| match row {
            [head, _, ..] if !seeded.top[*head as usize] => Some((ranks[*head as usize] >> shift) as usize),
            _ => keep_all.then_some(idle),
        };
        let mut next = vec![[0_u32; 2]; idle + 1];
        for row in rules.iter().flat_map(Linked::rows) {
            if let Some(bucket) = bucket(row) {
                next[bucket] = [next[bucket][0] + 1, next[bucket][1] + (HEADER + row.len()) as u32];
            }
        }
        let mut total = [0, 0];
        for counts in &mut next {
            (*counts, total) = (total, [total[0] + counts[0], total[1] + counts[1]]);
        }
        let active = (0..next[idle][0]).map(Instance).collect();
        let (mut starts, mut records) = (vec![0; total[0] as usize], vec![0; total[1] as usize]);
        let whole = Share { first_bucket: 0, next: &mut next, starts: &mut starts, records: &mut records };
        if whole.starts.len() > WORTH_TWO_THREADS && rayon::current_num_threads() > 1 {
            let [low, high] = whole.halves();
            rayon::join(|| low.fill(&rules, bucket), || high.fill(&rules, bucket));
        } else {
            whole.fill(&rules, bucket);
        }
        drop(next);
        rules.iter_mut().for_each(|rule| rule.cells = Vec::new());
        let mut graph = Self { rules, records, starts, active, ..Self::empty(bases, ranks.len() as u32) };
        graph.index_readers(seeded);
        graph
    }

    fn empty(bases: Vec<u32>, cells: u32) -> Self {
        let (rules, records, starts, active, waiting, readers, growing_readers, writers) = Default::default();
        Self { rules, records, starts, bases, cells, active, waiting, readers, growing_readers, writers }
    }

    /// A graph without instances, to [append](Self::append) to.
    pub(super) fn growing(numbering: &Numbering) -> Self {
        let growing_readers = vec![SmallVec::new(); numbering.open_cells as usize];
        Self { growing_readers, ..Self::empty(numbering.bases(), numbering.open_cells) }
    }

    /// Adds the instances of a wave, and returns them.
    pub(super) fn append(&mut self, rules: Vec<Linked>) -> Vec<Instance> {
        let first = self.starts.len();
        for mut rule in rules {
            for (row, cells) in (0..).zip(rule.rows()) {
                self.starts.push(self.records.len() as u32);
                self.records.extend([self.rules.len() as u32, row]);
                self.records.extend_from_slice(cells);
                let instance = Instance(self.active.len() as u32);
                self.active.push(instance);
                cells[1..]
                    .iter()
                    .filter(|&&cell| cell < self.cells)
                    .for_each(|&cell| self.growing_readers[cell as usize].push(instance));
            }
            rule.cells = Vec::new();
            self.rules.push(rule);
        }
        self.waiting.grow(self.active.len());
        self.writers = OnceLock::new();
        self.active[first..].to_vec()
    }

    /// Gives every cell of a growing graph the number that `numbering` has for the slot that `moved` gives for its
    /// table and slot. A copy that thereby becomes idle or a repeat is no longer woken.
    pub(super) fn renumber(&mut self, numbering: &Numbering, moved: impl Fn(u32, u32) -> u32) {
        (self.bases, self.cells, self.writers) = (numbering.bases(), numbering.open_cells, OnceLock::new());
        self.growing_readers.iter_mut().for_each(SmallVec::clear);
        self.growing_readers.resize(self.cells as usize, SmallVec::new());
        let mut copies = HashSet::new();
        for (&start, &instance) in self.starts.iter().zip(&self.active) {
            let rule = &self.rules[self.records[start as usize] as usize];
            let cells = &mut self.records[start as usize + HEADER..][..rule.columns.len()];
            for (cell, column) in cells.iter_mut().zip(&rule.columns) {
                *cell = numbering.base(column.table) + moved(column.table, *cell - column.base);
            }
            if !matches!(*cells, [to, from] if rule.copies && (to == from || !copies.insert((to, from)))) {
                cells[1..]
                    .iter()
                    .filter(|&&cell| cell < self.cells)
                    .for_each(|&cell| self.growing_readers[cell as usize].push(instance));
            }
        }
        let columns = self.rules.iter_mut().flat_map(|rule| &mut rule.columns);
        columns.for_each(|column| column.base = numbering.base(column.table));
    }

    fn index_readers(&mut self, seeded: &Seeded) {
        // For a run of instances, the cells that may wake each, and which of them are waiting.
        let scan = |instances: &[Instance]| {
            let (mut edges, mut waiting) =
                (Vec::with_capacity(2 * instances.len()), Vec::with_capacity(instances.len()));
            for &instance in instances {
                let (before, mut has_news) = (edges.len(), false);
                for &cell in &self.bound(instance).cells[1..] {
                    if cell < self.cells && !seeded.constant[cell as usize] {
                        edges.push((cell, instance));
                        has_news |= seeded.written[cell as usize];
                    }
                }
                waiting.push(edges.len() > before && !has_news);
            }
            (edges, waiting)
        };
        let (edges, waiting): (Vec<_>, Vec<_>) = self.active.par_chunks(WORTH_TWO_THREADS).map(scan).unzip();
        self.waiting.grow(self.active.len());
        waiting.iter().flatten().enumerate().for_each(|(instance, &is_waiting)| self.waiting.set(instance, is_waiting));
        self.readers = Buckets::new(self.cells as usize, edges.iter().flatten().copied());
    }

    /// One more than the largest [`Cell::index`].
    pub fn cell_count(&self) -> usize {
        self.cells as usize
    }

    /// One more than the largest [`Instance::index`].
    pub fn instance_count(&self) -> usize {
        self.starts.len()
    }

    /// Every cell.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = Cell> + Clone + use<> {
        (0..self.cells).map(Cell)
    }

    /// The instances to solve, in the order of the program. Those that can change nothing may be left out, here and in
    /// [`readers`](Self::readers) and [`writers`](Self::writers).
    pub fn instances(&self) -> &[Instance] {
        &self.active
    }

    /// Whether an instance reads cells that may rise, and at the start all are at bottom. It still has to fire once,
    /// but is likely to be woken anyway.
    #[inline]
    pub fn is_waiting(&self, instance: Instance) -> bool {
        self.waiting[instance.index()]
    }

    /// The cell that an instance joins into.
    #[inline]
    pub fn head(&self, instance: Instance) -> Cell {
        Cell(self.records[self.starts[instance.index()] as usize + HEADER])
    }

    /// The `bool` cells that must all be true before an instance contributes.
    pub fn guards(&self, instance: Instance) -> impl Iterator<Item = Cell> + '_ {
        self.bound(instance).guards().iter().map(|&cell| Cell(cell))
    }

    /// The cells whose values an instance reads, guards aside.
    pub fn reads(&self, instance: Instance) -> impl Iterator<Item = Cell> + '_ {
        self.bound(instance).reads().cells.iter().filter(|&&cell| cell < self.cells).map(|&cell| Cell(cell))
    }

    /// The instances to fire again when a cell rises.
    #[inline]
    pub fn readers(&self, cell: Cell) -> &[Instance] {
        self.growing_readers.get(cell.index()).map_or_else(|| self.readers.get(cell.0), SmallVec::as_slice)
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

    /// Every instance that was kept, active or not.
    pub(crate) fn all(&self) -> impl Iterator<Item = Instance> + Clone + use<> {
        (0..self.starts.len() as u32).map(Instance)
    }

    #[inline(always)]
    pub(crate) fn bound(&self, instance: Instance) -> Bound<'_> {
        let record = &self.records[self.starts[instance.index()] as usize..];
        let (number, rule) = (record[0] as usize, &self.rules[record[0] as usize]);
        Bound { number, rule, row: record[1] as usize, cells: &record[HEADER..][..rule.columns.len()] }
    }

    /// An instance's rule and its row there.
    pub(crate) fn locate(&self, instance: Instance) -> (&Linked, usize) {
        let bound = self.bound(instance);
        (bound.rule, bound.row)
    }

    /// A cell's table and slot.
    pub(crate) fn place(&self, cell: Cell) -> (u32, u32) {
        let table = self.bases.partition_point(|&base| base <= cell.0) - 1;
        (table as u32, cell.0 - self.bases[table])
    }
}

/// An instance with its rule and cells.
#[derive(Clone, Copy)]
pub(crate) struct Bound<'a> {
    /// The rule's, within the stage.
    pub number: usize,
    pub rule: &'a Linked,
    pub row: usize,
    /// The head, the guards, then the reads.
    pub cells: &'a [u32],
}

impl<'a> Bound<'a> {
    /// The table and slot of the cell in a column.
    #[inline]
    pub fn at(self, column: usize) -> (u32, u32) {
        Operands { columns: &self.rule.columns, cells: self.cells }.at(column)
    }

    #[inline]
    pub fn guards(self) -> &'a [u32] {
        &self.cells[1..1 + self.rule.guards]
    }

    #[inline]
    pub fn reads(self) -> Operands<'a> {
        Operands { columns: &self.rule.columns[1 + self.rule.guards..], cells: &self.cells[1 + self.rule.guards..] }
    }

    /// What it gives for the cells as they stand, before widening.
    pub fn evaluate(self, tables: &Tables) -> Option<Box<dyn Value>> {
        self.rule.body.evaluate(self.row, Inputs::cells(tables, self.reads()))
    }

    #[inline]
    pub fn fire(self, tables: &mut Tables) -> Rise {
        self.rule.body.fire(self.row, self.at(0), self.reads(), tables)
    }
}
