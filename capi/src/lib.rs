//! The C interface of Ascribe, which `include/ascribe.h` declares.
//!
//! A function that can fail returns null on success, or an error for the caller to free. Unless its comment says
//! otherwise, each pointer must be valid and not null, and each string ends in a zero.

#![allow(unsafe_code, reason = "this crate is the border to C")]
#![allow(clippy::missing_safety_doc, reason = "all functions share the contract above")]

mod analysis;
mod check;
mod error;
mod module;
mod optimize;
mod settings;
mod text;

pub use analysis::*;
pub use check::*;
pub use error::*;
pub use module::*;
pub use optimize::*;
pub use settings::*;
pub use text::*;
