//! Attributes of any value.

pub mod nofpclass;
pub mod noundef;
pub mod potential;
mod potential_set;
pub mod range;
pub mod returned;
pub mod simplify;
mod thresholds;

pub(crate) use potential_set::is_undecided;
