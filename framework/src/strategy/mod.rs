//! Fixpoint strategies. Each sees only cells and rule instances, and all reach the same least fixpoint.
//!
//! A strategy of your own needs one method:
//!
//! ```
//! use ascribe_framework::strategy::{Graph, Solver, Stop, Strategy};
//!
//! /// Fires everything until nothing changes.
//! struct Naive;
//!
//! impl Strategy for Naive {
//!     fn name(&self) -> &str {
//!         "naive"
//!     }
//!
//!     fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
//!         let mut changed = true;
//!         while std::mem::take(&mut changed) {
//!             for &instance in graph.instances() {
//!                 changed |= solver.fire(instance)?.is_some();
//!             }
//!         }
//!         Ok(())
//!     }
//! }
//! ```

mod demand;
mod pending;
mod program_order;
mod rounds;
mod seminaive;
mod sweep;
mod worklist;
mod wto;

use std::sync::Arc;

pub use demand::Demand;
pub use rounds::{Parallel, RoundRobin};
pub use seminaive::Seminaive;
pub use worklist::Worklist;
pub use wto::Wto;

pub use crate::solve::{Cell, Graph, Instance, Proposal, Solver, Stop};

/// An order in which to fire rule instances.
pub trait Strategy: Send + Sync {
    /// The name by which users choose it.
    fn name(&self) -> &str;

    /// One line about it.
    fn summary(&self) -> &str {
        ""
    }

    /// Fires instances until none would raise its head: each at least once, and again after any cell that it reads
    /// has risen. Called for each stage, and again if it is narrowed.
    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop>;

    /// Goes on after a wave of `each` has added to the graph. Only the instances that are `due`, which may repeat, can
    /// raise their heads at first. A strategy that makes no use of that starts over, with the cells as they stand.
    fn resume(&self, graph: &Graph, solver: &mut Solver<'_>, due: &[Instance]) -> Result<(), Stop> {
        let _ = due;
        self.solve(graph, solver)
    }
}

/// The strategies that ship with the framework, the default first.
pub fn built_in() -> Vec<Arc<dyn Strategy>> {
    vec![
        Arc::new(Worklist::ProgramOrder),
        Arc::new(Worklist::Fifo),
        Arc::new(Worklist::Lifo),
        Arc::new(Worklist::Priority),
        Arc::new(Seminaive),
        Arc::new(RoundRobin),
        Arc::new(Wto),
        Arc::new(Demand),
        Arc::new(Parallel),
    ]
}
