//! Reads LLVM IR, lowers it to facts with dense ids, and applies edits. This crate knows no attribute's rules.
//!
//! LLVM itself parses, verifies and prints, through its C API, and is loaded at run time.
//!
//! ```
//! use ascribe_ir::{Attribute, Edit, FunctionFlags, Module, Position};
//!
//! let mut module = Module::parse(b"define void @idle() {\n  ret void\n}", "idle.ll")?;
//! let ir = module.lower();
//! let idle = Position::Function(ir.function_named("idle").unwrap());
//! module.apply(&ir, [Edit::Add(idle, Attribute::Function(FunctionFlags::NOUNWIND))])?;
//! assert!(String::from_utf8_lossy(&module.to_text()).contains("nounwind"));
//! # Ok::<(), ascribe_ir::Error>(())
//! ```

#![allow(unsafe_code, reason = "this crate is the boundary to LLVM")]

mod apply;
mod bodies;
mod check;
mod crash;
mod edit;
mod error;
pub mod facts;
mod internalize;
mod ir;
mod listing;
mod llvm;
mod lower;
mod mentions;
mod module;
mod native;
mod optnone;
mod predicates;
mod proposal;
mod ranks;
mod reading;
mod restraints;
mod runaway;
mod stand_ins;
mod threading;

pub use apply::{PeeledCalls, Peeling};
pub use bodies::Bodies;
pub use check::{MemoryClaim, Probe, Term};
pub use crash::{exit_on_crash, is_ignored};
pub use edit::{Attribute, Edit, Field, Fields, Incoming, Replacement, StackSlot};
pub use error::Error;
pub use ir::*;
pub use listing::{Line, Listing, SourceLocation};
pub use module::{MAX_INPUT_BYTES, Module};
pub use predicates::{Implied, implied};
pub use proposal::Proposal;
pub use restraints::Change;
pub use runaway::lift_watchdog;
pub use stand_ins::StandIn;
pub use threading::{Detour, Threading, Way};
