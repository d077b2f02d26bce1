//! The state of a solve, and the operations that a strategy has on it.

use std::time::{Duration, Instant};

use fixedbitset::FixedBitSet;

use super::graph::Bound;
use super::recheck::{Watch, cell_name, contribution};
use super::{Cell, Graph, Instance};
use crate::ground::{Rise, Tables, Value};
use crate::statistics::Sample;
use crate::{Error, RuleName, Settings, Widening};

/// Firings between two looks at the clock and the budget.
const BETWEEN_PAUSES: u64 = 512;
/// How often a cell of a lattice without finite height may rise, beyond once for each instance.
const CLIMB_LIMIT: u32 = 1 << 16;

/// The solve must end now. A strategy passes this on with `?`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Stop;

/// A contribution that has been computed but not yet joined.
pub struct Proposal {
    instance: Instance,
    /// `None` if it would change nothing.
    value: Option<Box<dyn Value>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RuleCounts {
    pub firings: u64,
    pub rises: u64,
    pub time: Duration,
}

/// What lasts from one run of a strategy on a stage to the next.
pub(super) struct Tally {
    pub rules: Vec<RuleCounts>,
    pub samples: Vec<Sample>,
    pub steps: u64,
    pub fault: Option<Error>,
    /// The cells at top, which for a guard means true.
    pub top: FixedBitSet,
    /// By cell, how often it rose.
    pub rises: Vec<u32>,
    all_rises: u64,
    pub watch: Option<Watch>,
    /// If it is kept, each cell that has risen, perhaps more than once.
    pub risen: Option<Vec<Cell>>,
    /// A bit for each instance, all clear between runs.
    marks: FixedBitSet,
    started: Instant,
    /// How much of the time since then is accounted for.
    charged: Duration,
    pub setup_time: Duration,
}

impl Tally {
    pub fn new(top: FixedBitSet, settings: &Settings) -> Self {
        let (rules, samples, steps, fault, rises, all_rises, risen, marks) = Default::default();
        let watch = settings.check.then(Watch::default);
        let (started, charged, setup_time) = (Instant::now(), Duration::ZERO, Duration::ZERO);
        Self { rules, samples, steps, fault, top, rises, all_rises, watch, risen, marks, started, charged, setup_time }
    }
}

/// The values of a stage's cells.
pub struct Solver<'a> {
    graph: &'a Graph,
    tables: &'a mut Tables,
    settings: &'a Settings,
    goal: Option<Cell>,
    max_steps: u64,
    next_pause: u64,
    climb_limit: u32,
    /// Until the strategy's first firing.
    is_setting_up: bool,
    tally: Tally,
}

impl<'a> Solver<'a> {
    pub(super) fn new(
        graph: &'a Graph,
        tables: &'a mut Tables,
        mut tally: Tally,
        settings: &'a Settings,
        goal: Option<Cell>,
        max_steps: u64,
    ) -> Self {
        tally.rules.resize(graph.rules().len(), RuleCounts::default());
        tally.watch.iter_mut().for_each(|watch| watch.extend(graph, tables));
        if tables.solving.iter().any(|table| !table.store.finite_height()) {
            tally.rises.resize(graph.cell_count(), 0);
        }
        let climb_limit = CLIMB_LIMIT.saturating_add(graph.instance_count() as u32);
        tally.charged = tally.started.elapsed();
        Self { graph, tables, settings, goal, max_steps, next_pause: 0, climb_limit, is_setting_up: true, tally }
    }

    /// A bit for each instance, for a strategy that leaves them clear and must not pay for all in each wave.
    pub(crate) fn marks(&mut self) -> &mut FixedBitSet {
        self.tally.marks.grow(self.graph.instance_count());
        &mut self.tally.marks
    }

    /// The one cell that is asked for, if any. A strategy may ignore this and solve them all.
    pub fn goal(&self) -> Option<Cell> {
        self.goal
    }

    /// Whether a cell can rise no further. For a guard, whether it holds.
    #[inline]
    pub fn is_top(&self, cell: Cell) -> bool {
        self.tally.top[cell.index()]
    }

    /// Whether firing could change anything: the guards hold and the head is not top.
    #[inline]
    pub fn is_ready(&self, instance: Instance) -> bool {
        self.can_rise(self.graph.bound(instance))
    }

    #[inline]
    fn can_rise(&self, bound: Bound<'_>) -> bool {
        !self.tally.top[bound.cells[0] as usize] && bound.guards().iter().all(|&guard| self.tally.top[guard as usize])
    }

    /// Evaluates an instance, if it is ready, and joins the result into its head. Returns the head if that rose.
    #[inline(always)]
    pub fn fire(&mut self, instance: Instance) -> Result<Option<Cell>, Stop> {
        let bound = self.graph.bound(instance);
        if !self.can_rise(bound) {
            return Ok(None);
        }
        self.count(instance, bound.number)?;
        let rise = bound.fire(self.tables);
        self.record(bound, rise)
    }

    /// The first half of [`fire`](Self::fire), which many threads can do at once. `None` if the instance is not ready.
    pub fn propose(&self, instance: Instance) -> Option<Proposal> {
        self.is_ready(instance).then(|| {
            let held = self.tables.value(self.graph.place(self.graph.head(instance)));
            let value = contribution(self.graph, self.tables, instance).filter(|value| !value.below(held));
            Proposal { instance, value }
        })
    }

    /// The second half of [`fire`](Self::fire).
    pub fn commit(&mut self, Proposal { instance, value }: Proposal) -> Result<Option<Cell>, Stop> {
        self.step(instance)?;
        value.map_or(Ok(None), |value| self.join(instance, &*value))
    }

    /// Whether a second thread may work on a copy of the cells: nothing watches the steps, or needs their order.
    pub(crate) fn can_share(&self) -> bool {
        let is_watched = self.tally.watch.is_some() || self.tally.risen.is_some();
        let is_ordered = self.settings.budget.max_steps.is_some() || self.settings.widening != Widening::Rounding;
        rayon::current_num_threads() > 1 && !is_watched && !is_ordered
    }

    /// Lends this solver and one for a copy of the cells, and then joins the copy in.
    pub(crate) fn with_copy<T>(&mut self, work: impl for<'b> FnOnce(&mut Self, &mut Solver<'b>) -> T) -> T {
        let (mut tables, tally) = (self.tables.copy_of_values(), Tally::new(self.tally.top.clone(), self.settings));
        let mut second = Solver::new(self.graph, &mut tables, tally, self.settings, self.goal, self.max_steps);
        // It could not name the cell. The strategy's patience ends such a climb.
        second.climb_limit = u32::MAX;
        let outcome = work(self, &mut second);

        let theirs = second.finish();
        self.tables.join_all(tables);
        self.tally.top.union_with(&theirs.top);
        (self.tally.steps, self.tally.all_rises) =
            (self.tally.steps + theirs.steps, self.tally.all_rises + theirs.all_rises);
        for (ours, theirs) in self.tally.rules.iter_mut().zip(theirs.rules) {
            (ours.firings, ours.rises) = (ours.firings + theirs.firings, ours.rises + theirs.rises);
        }
        outcome
    }

    /// Joins in what another solver has in a cell. Returns whether it rose.
    pub(crate) fn learn(&mut self, other: &Solver<'_>, cell: Cell) -> bool {
        let (table, slot) = self.graph.place(cell);
        let rise = self.tables.open(table).store.join_into(slot, other.tables.value((table, slot)));
        if rise == Rise::ToTop {
            self.tally.top.insert(cell.index());
        }
        rise != Rise::None
    }

    pub(crate) fn tables(&self) -> &Tables {
        self.tables
    }

    /// Joins what `instance` contributes, already widened, into its head.
    pub(crate) fn join(&mut self, instance: Instance, value: &dyn Value) -> Result<Option<Cell>, Stop> {
        let bound = self.graph.bound(instance);
        let (table, slot) = bound.at(0);
        let rise = self.tables.open(table).store.join_into(slot, value);
        self.record(bound, rise)
    }

    /// Counts a firing against the budget.
    pub(crate) fn step(&mut self, instance: Instance) -> Result<(), Stop> {
        self.count(instance, self.graph.bound(instance).number)
    }

    #[inline]
    fn count(&mut self, instance: Instance, rule: usize) -> Result<(), Stop> {
        if self.tally.steps >= self.next_pause {
            self.pause(instance)?;
        }
        self.tally.steps += 1;
        self.tally.rules[rule].firings += 1;
        Ok(())
    }

    #[inline(always)]
    fn record(&mut self, bound: Bound<'_>, rise: Rise) -> Result<Option<Cell>, Stop> {
        if rise == Rise::None {
            return Ok(None);
        }
        let head = Cell(bound.cells[0]);
        self.tally.rules[bound.number].rises += 1;
        self.tally.all_rises += 1;
        self.tally.risen.iter_mut().for_each(|risen| risen.push(head));
        if rise == Rise::ToTop {
            self.tally.top.insert(head.index());
        } else if bound.rule.can_climb {
            let rises = &mut self.tally.rises[head.index()];
            *rises += 1;
            if *rises > self.climb_limit {
                return Err(self.climbing(bound.rule.name, head));
            }
        }
        Ok(Some(head))
    }

    #[cold]
    fn climbing(&mut self, rule: RuleName, head: Cell) -> Stop {
        let cell = cell_name(self.graph, self.tables, head);
        let value = format!("{:?}", self.tables.value(self.graph.place(head))).into();
        self.fail(Error::KeepsClimbing { rule, cell, rises: self.tally.rises[head.index()], value })
    }

    fn fail(&mut self, fault: Error) -> Stop {
        self.tally.fault.get_or_insert(fault);
        self.next_pause = 0;
        Stop
    }

    #[cold]
    fn pause(&mut self, instance: Instance) -> Result<(), Stop> {
        self.end_setup();
        let steps = self.tally.steps;
        if steps >= self.max_steps || self.tally.fault.is_some() {
            return Err(Stop);
        }
        if steps.is_multiple_of(BETWEEN_PAUSES) {
            if self.settings.budget.is_interrupted() {
                return Err(Stop);
            }
            self.sample(Some(instance));
        }
        self.next_pause = (steps + 1).next_multiple_of(BETWEEN_PAUSES).min(self.max_steps);
        if let Some(watch) = &mut self.tally.watch {
            self.next_pause = 0;
            watch.observe(self.graph, self.tables, instance).map_err(|fault| self.fail(fault))?;
        }
        Ok(())
    }

    fn end_setup(&mut self) {
        if std::mem::take(&mut self.is_setting_up) {
            let time = self.tally.started.elapsed();
            self.tally.setup_time += time - std::mem::replace(&mut self.tally.charged, time);
        }
    }

    /// Notes the progress, and charges the time since the last note to the rule that is running.
    fn sample(&mut self, running: Option<Instance>) {
        let Tally { rules, samples, steps, all_rises, started, charged, .. } = &mut self.tally;
        let time = started.elapsed();
        if let Some(instance) = running {
            rules[self.graph.bound(instance).number].time += time - std::mem::replace(charged, time);
        }
        samples.push(Sample { time, firings: *steps, rises: *all_rises });
    }

    pub(super) fn finish(mut self) -> Tally {
        self.end_setup();
        let Tally { rules, steps, started, charged, .. } = &mut self.tally;
        // A short solve has no sample to go by, so its firings count alike.
        if (1..BETWEEN_PAUSES).contains(steps) {
            let time = started.elapsed();
            let each = (time - std::mem::replace(charged, time)) / *steps as u32;
            rules.iter_mut().for_each(|rule| rule.time += each * rule.firings as u32);
        }
        self.sample(self.graph.instances().last().copied());
        self.tally
    }
}
