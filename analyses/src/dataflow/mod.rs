//! The textbook kinds of dataflow analysis. Each is a block of rules to include, and a trait for its functions.

mod control;
mod dense;
mod distributive;
mod holder;
mod lines;
mod program;
mod tabulation;

pub use control::{loop_head, next_instruction, widening_point};
pub use dense::{Backward, BackwardAcrossCalls, Dense, Forward, ForwardAcrossCalls};
pub use distributive::{EdgeFunction, Ide, Ifds, Step, Tabulated, TabulatedValues};
pub use holder::Holder;
pub use lines::Line;
pub use program::Program;
