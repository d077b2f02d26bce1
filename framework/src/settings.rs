//! How a program is solved.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::strategy::{Strategy, Worklist};

/// The choices for one solve. Without a budget, none of them changes the fixpoint.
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

impl Default for Settings {
    fn default() -> Self {
        Self {
            strategy: Arc::new(Worklist::default()),
            threads: 1,
            budget: Budget::default(),
            check: false,
            explain: false,
        }
    }
}

/// Limits on a solve. When one is reached, each unsettled cell and all that depend on it fall back to their known
/// bounds, so the result stays sound. Grounding and that fallback are not interrupted; both are linear.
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
