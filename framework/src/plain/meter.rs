//! Holds plain rules to the budget.
//!
//! A relation with rows missing is not sound, so a stop is an error. To spare the many stages that are linear, a stage
//! is stopped only once it has done far more work than the database has rows.

use std::time::{Duration, Instant};

use crate::{Budget, Database};

/// The steps that any stage may take, and those for each row of the database.
const FREE_STEPS: u64 = 1 << 20;
const FREE_STEPS_PER_ROW: u64 = 16;
/// Steps between two looks at the clock.
const BETWEEN_LOOKS: u64 = 1 << 12;
/// What a program of ascent may take even after the deadline.
const FREE_TIME: Duration = Duration::from_millis(250);

/// The budget has run out.
pub struct Interrupted;

pub struct Meter<'a> {
    budget: &'a Budget,
    steps: u64,
    next_look: u64,
    last_step: u64,
    pub(super) is_first: bool,
    /// The running rule's number in its stage.
    pub(super) rule: u32,
}

impl<'a> Meter<'a> {
    pub(super) fn new(database: &Database, budget: &'a Budget, steps_left: u64) -> Self {
        let rows: usize = database.relations.values().map(|stored| stored.len()).sum();
        let free = FREE_STEPS + FREE_STEPS_PER_ROW * rows as u64;
        Self { budget, steps: 0, next_look: free, last_step: free.saturating_add(steps_left), is_first: true, rule: 0 }
    }

    /// Whether this is the stage's first round.
    pub fn is_first(&self) -> bool {
        self.is_first
    }

    #[inline]
    pub fn tick(&mut self) -> Result<(), Interrupted> {
        self.steps += 1;
        if self.steps < self.next_look { Ok(()) } else { self.look() }
    }

    #[cold]
    fn look(&mut self) -> Result<(), Interrupted> {
        self.next_look = self.steps + BETWEEN_LOOKS;
        if self.steps > self.last_step || self.budget.is_interrupted() { Err(Interrupted) } else { Ok(()) }
    }

    pub fn time_left(&self) -> Duration {
        match self.budget.deadline {
            _ if self.budget.is_interrupted() => FREE_TIME,
            Some(deadline) => deadline.saturating_duration_since(Instant::now()).max(FREE_TIME),
            None => Duration::MAX,
        }
    }
}

/// Stands in for the method that ascent makes only on request.
pub trait Untimed {
    fn run_timeout(&mut self, _: Duration) -> NotRun {
        NotRun
    }
}

impl<T> Untimed for T {}

pub struct NotRun;

/// What either `run_timeout` returns.
pub trait Outcome {
    fn has_run(self) -> Result<bool, Interrupted>;
}

impl Outcome for NotRun {
    fn has_run(self) -> Result<bool, Interrupted> {
        Ok(false)
    }
}

impl Outcome for bool {
    fn has_run(self) -> Result<bool, Interrupted> {
        if self { Ok(true) } else { Err(Interrupted) }
    }
}
