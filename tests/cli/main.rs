//! The command line, through the binary.

mod check;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod damaged;
mod explain;
mod export;
mod input;
mod limits;
mod opt;
mod output;
mod session;
mod show;
mod usage;
