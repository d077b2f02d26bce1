//! How a program is solved.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::strategy::{Strategy, Worklist};

/// The choices for one solve. Only the budget, the widening and the narrowing change the result.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The order in which instances fire.
    pub strategy: Arc<dyn Strategy>,
    /// How many threads ground rules, solve independent stages and serve the strategy. 0 takes the `rayon` pool that
    /// the caller runs in.
    pub threads: usize,
    /// When to stop early.
    pub budget: Budget,
    /// Whether to watch that rules are monotone, and to recheck that the solution satisfies every rule.
    pub check: bool,
    /// Whether to keep the rule instances, which [explanations](crate::explain) need.
    pub explain: bool,
    /// What a `widen` rule does to its cells.
    pub widening: Widening,
    /// How often, at most, a stage is solved again with each widened cell held below what its rules gave it last time.
    pub narrowing: u8,
    /// Tells how many bytes of heap the process holds. With it, stages run in turn, and each notes what it has added.
    pub heap_gauge: Option<fn() -> usize>,
}

/// How the cells that `widen` rules name are kept from climbing for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Widening {
    /// Every value is [rounded up](crate::Widen::round_up). All strategies give the same result.
    #[default]
    Rounding,
    /// A cell takes its first values as they are. Each later one is [extrapolated](crate::Widen::extrapolate) from the
    /// one before, so the result depends on the strategy.
    Classic {
        /// How many rises, after the first, are exact.
        delay: u8,
    },
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, Self { threads, budget, .. }) = (self.strategy.name(), self);
        f.debug_struct("Settings")
            .field("strategy", &name)
            .field("threads", threads)
            .field("budget", budget)
            .finish_non_exhaustive()
    }
}

impl Widening {
    /// A cell with more writers than this is widened on any cycle, even one that ends by itself, since that may take
    /// a round for each writer.
    pub const CROWD: u32 = 256;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            strategy: Arc::new(Worklist::default()),
            threads: 1,
            budget: Budget::default(),
            check: false,
            explain: false,
            widening: Widening::default(),
            narrowing: 0,
            heap_gauge: None,
        }
    }
}

/// Limits on a solve. When one is reached, each unsettled cell and all that depend on it fall back to their known
/// bounds, so the result stays sound. A stage that is solved in waves falls back as a whole.
///
/// Plain relations have nothing to fall back to. Their stages run on while their work is linear in the database, and
/// beyond that end the solve with [`Error::Interrupted`](crate::Error::Interrupted). Grounding is not interrupted.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Budget {
    /// The most rule firings, over all stages.
    pub max_steps: Option<u64>,
    /// The time at which to stop firing.
    pub deadline: Option<Instant>,
    /// A switch for another thread.
    pub cancel: Cancel,
}

impl Budget {
    pub(crate) fn is_interrupted(&self) -> bool {
        self.cancel.0.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// Stops a solve from outside. Clones share one switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks the solve to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
