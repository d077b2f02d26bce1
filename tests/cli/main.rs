//! The command line, through the binary.

#[path = "../common/mod.rs"]
mod check;
mod common;
mod compare;
mod damaged;
mod explain;
mod input;
mod limits;
mod opt;
mod output;
mod session;
mod show;
mod usage;
