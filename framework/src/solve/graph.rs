//! Who reads and writes which cell.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::buckets::{Buckets, Counts};
use super::order::{Placed, by_rank, counts_to_starts};
use super::seed::{Seeded, order_of_rules};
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

/// The fields of a record before its cells.
const HEADER: usize = 2;
/// How many instances repay a second thread.
pub(super) const WORTH_TWO_THREADS: usize = 20_000;

/// Where each instance's record starts, and the records.
fn write_records(rules: &[Linked], placed: &[Vec<Placed>], count: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0; count];
    for (rule, placed) in rules.iter().zip(placed) {
        placed.iter().for_each(|one| starts[one.number as usize] = (HEADER + rule.columns.len()) as u32);
    }
    let mut records = vec![0; counts_to_starts(&mut starts) as usize];
    for ((position, rule), placed) in (0..).zip(rules).zip(placed) {
        for &Placed { row, number } in placed {
            let record = &mut records[starts[number as usize] as usize..][..HEADER + rule.columns.len()];
            (record[0], record[1]) = (position, row);
            record[HEADER..].iter_mut().zip(rule.row(row)).for_each(|(field, &cell)| *field = cell);
        }
    }
    (starts, records)
}

/// By cell, the instances that it may wake; and those that are [waiting](Graph::is_waiting).
fn find_readers(
    rules: &[Linked],
    placed: &[Vec<Placed>],
    count: usize,
    seeded: &Seeded,
) -> (Buckets<Instance>, FixedBitSet) {
    let cells = seeded.constant.len();
    let may_rise = |cell: &&u32| (**cell as usize) < cells && !seeded.constant[**cell as usize];
    let all = rules.iter().zip(placed).flat_map(|(rule, placed)| {
        placed.iter().map(move |one| (Instance(one.number), rule.row(one.row)[1..].iter().filter(may_rise)))
    });
    let (mut readers, mut waiting) = (Counts::new(cells), FixedBitSet::with_capacity(count));
    all.clone().for_each(|(_, inputs)| inputs.for_each(|&cell| readers.add(cell)));
    let mut readers = readers.into_room();
    all.for_each(|(instance, inputs)| {
        let (mut has_inputs, mut has_news) = (false, false);
        for &cell in inputs {
            readers.put(cell, instance);
            (has_inputs, has_news) = (true, has_news | seeded.written[cell as usize]);
        }
        waiting.set(instance.index(), has_inputs && !has_news);
    });
    (readers, waiting)
}

impl Graph {
    /// The instances that seeding has done with are kept only with `keep_all`, in the order in which it met them.
    pub(super) fn new(
        mut rules: Vec<Linked>,
        bases: Vec<u32>,
        ranks: Vec<u32>,
        seeded: &mut Seeded,
        keep_all: bool,
    ) -> Self {
        let (placed, cells) = (by_rank(&rules, &ranks, seeded), ranks.len() as u32);
        drop((ranks, std::mem::take(&mut seeded.left)));
        let count = placed.iter().map(Vec::len).sum();
        let (write, index) =
            (|| write_records(&rules, &placed, count), || find_readers(&rules, &placed, count, seeded));
        let ((mut starts, mut records), (readers, waiting)) =
            if count > WORTH_TWO_THREADS { rayon::join(write, index) } else { (write(), index()) };

        for position in order_of_rules(&rules).into_iter().filter(|_| keep_all) {
            let mut active = placed[position].iter().peekable();
            for (row, cells) in (0..).zip(rules[position].rows()) {
                if active.next_if(|one| one.row == row).is_none() {
                    starts.push(records.len() as u32);
                    records.extend([position as u32, row]);
                    records.extend_from_slice(cells);
                }
            }
        }
        rules.iter_mut().for_each(|rule| rule.cells = Vec::new());
        let active = (0..count as u32).map(Instance).collect();
        Self { rules, records, starts, active, waiting, readers, ..Self::empty(bases, cells) }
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
