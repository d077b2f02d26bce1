//! What must run, what comes to an end, and which results matter.

mod cycles;
mod demands;
mod loops;
mod mapping;
mod needs;

pub(crate) use cycles::{on_cycles, recursive};
pub(crate) use demands::{MustExecute, demanded};
pub(crate) use loops::endless_edge;
pub(crate) use needs::{Needs, needed};
