//! How values move: within a function, along the call graph and through memory.

mod calls;
mod contents;
mod early;
mod equalities;
mod propagate;

pub use calls::{argument_flow, closed, described, flow, indirect_target, resolved, target};
pub use contents::initial;
pub(crate) use contents::{memory_flow, table_load, unwritten};
pub(crate) use early::{Pointee, Pointees, address_taken, directly_called, pointees};
pub(crate) use equalities::Equalities;
pub use equalities::same_as;
pub use propagate::{Propagate, ValueDomain, is_cycle_head};
