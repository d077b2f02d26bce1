//! Generated programs for testing and measuring Ascribe, as LLVM 22 text.
//!
//! [`random_program`] tests soundness: whatever an optimiser does, the program must print the same.
//! [`Shape`] tests growth: modules that make a careless algorithm quadratic or overflow its stack.

mod dependent;
mod random;
mod shape;

pub use random::{random_batch, random_program, random_program_without_exceptions};
pub use shape::Shape;
