//! Relations that several attributes share, and that an attribute of your own can build on.
//!
//! They cannot be skipped: a program takes in those that it reads.

mod calls;
mod contents;
mod cycles;
mod demands;
mod early;
mod equalities;
mod loops;
mod mapping;
mod needs;
mod propagate;
mod uses;

pub use calls::{argument_flow, closed, described, flow, indirect_target, resolved, target};
pub use contents::initial;
pub(crate) use contents::{memory_flow, table_load, unwritten};
pub(crate) use cycles::{on_cycles, recursive};
pub(crate) use demands::{MustExecute, demanded};
pub(crate) use early::{Pointee, Pointees, directly_called, points_to};
pub(crate) use equalities::Equalities;
pub use equalities::same_as;
pub(crate) use loops::endless_edge;
pub(crate) use needs::{Needs, needed};
pub use propagate::{Propagate, ValueDomain, is_cycle_head};
pub(crate) use uses::{Use, derived, passes, pointer_use, root};
