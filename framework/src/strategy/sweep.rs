//! Fires instances in a fixed order, again and again, passing over those whose inputs have not risen.

use fixedbitset::FixedBitSet;

use super::pending::Pending;
use super::{Cell, Graph, Instance, Solver, Stop};

/// How many ranks a sweep goes back at once, to settle a small loop before what follows it. A longer way waits for the
/// next sweep, which batches the changes to a large one.
const SHORT_WAY: usize = 2048;
/// After its first rise, a cell with more readers wakes them only when a sweep ends, however often it rises in that.
const MANY_READERS: usize = 64;

/// The order of a sweep.
pub(super) trait Order {
    fn at(&self, rank: usize) -> Instance;

    /// `None` for an instance that another sweep looks after.
    fn rank(&self, instance: Instance) -> Option<usize>;
}

// Two threads have one each, which must not share a line of the cache.
#[repr(align(128))]
pub(super) struct Sweep<'a, O> {
    graph: &'a Graph,
    order: O,
    pending: Pending,
    /// Those that are [waiting](Graph::is_waiting), and have yet to be woken.
    unfired: FixedBitSet,
    from: usize,
    has_risen: FixedBitSet,
    popular: Cells,
    /// The cells that have risen and that another sweep reads.
    pub news: Cells,
    /// How many instances it has woken.
    pub woken: usize,
}

/// Cells without repeats, in the order in which they came.
pub(super) struct Cells(Vec<Cell>, FixedBitSet);

impl Cells {
    fn new(graph: &Graph) -> Self {
        Self(Vec::new(), FixedBitSet::with_capacity(graph.cell_count()))
    }

    #[inline]
    fn insert(&mut self, cell: Cell) {
        if !self.1.put(cell.index()) {
            self.0.push(cell);
        }
    }

    pub fn take(&mut self) -> Vec<Cell> {
        self.0.iter().for_each(|cell| self.1.remove(cell.index()));
        std::mem::take(&mut self.0)
    }
}

impl<'a, O: Order> Sweep<'a, O> {
    pub fn new(graph: &'a Graph, order: O) -> Self {
        let count = graph.instances().len();
        let (mut pending, mut unfired) = (Pending::new(count), FixedBitSet::with_capacity(count));
        for &instance in graph.instances() {
            match order.rank(instance) {
                Some(rank) if graph.is_waiting(instance) => unfired.insert(rank),
                Some(rank) => pending.insert(rank),
                None => {}
            }
        }
        let has_risen = FixedBitSet::with_capacity(graph.cell_count());
        let (popular, news) = (Cells::new(graph), Cells::new(graph));
        Self { graph, order, pending, unfired, from: 0, has_risen, popular, news, woken: 0 }
    }

    pub fn is_idle(&self) -> bool {
        self.popular.0.is_empty() && self.pending.next(0).is_none()
    }

    /// Makes those due that nothing has woken. Returns whether there are any.
    pub fn wake_the_rest(&mut self) -> bool {
        self.unfired.ones().for_each(|rank| self.pending.insert(rank));
        !self.is_idle()
    }

    /// Takes note of a cell that another sweep has raised.
    pub fn hear(&mut self, cell: Cell) {
        if !self.puts_off(cell) {
            self.wake(cell, |_| {});
        }
    }

    /// Looks at so many instances, or at all until it is idle.
    pub fn run(&mut self, solver: &mut Solver<'_>, visits: usize) -> Result<(), Stop> {
        for _ in 0..visits {
            let Some(rank) = self.pending.next(self.from).or_else(|| self.start_over()) else { break };
            self.pending.remove(rank);
            self.unfired.remove(rank);
            let mut from = rank + 1;
            if let Some(risen) = solver.fire(self.order.at(rank))? {
                let is_news = self.puts_off(risen)
                    || self.wake(risen, |woken| from = if woken + SHORT_WAY > rank { from.min(woken) } else { from });
                if is_news {
                    self.news.insert(risen);
                }
            }
            self.from = from;
        }
        Ok(())
    }

    #[cold]
    fn start_over(&mut self) -> Option<usize> {
        self.popular.take().into_iter().for_each(|cell| _ = self.wake(cell, |_| {}));
        self.from = 0;
        self.pending.next(0)
    }

    #[inline(always)]
    fn puts_off(&mut self, cell: Cell) -> bool {
        let is_popular = self.graph.readers(cell).len() > MANY_READERS && self.has_risen.put(cell.index());
        if is_popular {
            self.popular.insert(cell);
        }
        is_popular
    }

    /// Returns whether another sweep reads the cell too.
    #[inline(always)]
    fn wake(&mut self, cell: Cell, mut tell: impl FnMut(usize)) -> bool {
        let (readers, mut is_shared) = (self.graph.readers(cell), false);
        self.woken += readers.len();
        for &reader in readers {
            match self.order.rank(reader) {
                Some(rank) => {
                    self.pending.insert(rank);
                    tell(rank);
                }
                None => is_shared = true,
            }
        }
        is_shared
    }
}
