//! The textbook kinds of dataflow analysis. Each is a block of rules to include, and a trait for its functions.

mod control;
mod dense;

pub use control::{loop_head, next_instruction, widening_point};
pub use dense::{Backward, BackwardAcrossCalls, Dense, Forward, ForwardAcrossCalls};
