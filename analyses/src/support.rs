//! Relations that several attributes share, and that an attribute of your own can build on.
//!
//! They cannot be skipped: a program takes in those that it reads.

pub use crate::flow::{
    Propagate, ValueDomain, argument_flow, closed, described, flow, indirect_target, initial, is_cycle_head, resolved,
    same_as, target,
};
