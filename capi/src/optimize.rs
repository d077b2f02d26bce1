//! Rewriting a module, under the host's eye.

use std::ffi::{c_char, c_void};
use std::ptr::{NonNull, null_mut};

use ascribe::ir::{Edit, Proposal};

use crate::error::{AscribeError, guard, required};
use crate::text::c_string;
use crate::{AscribeModule, AscribeSettings};

/// A change that is about to be made. Later versions may add fields at the end.
#[repr(C)]
pub struct AscribeChange {
    /// The attribute or rewrite that asks for it.
    pub by: *const c_char,
    /// One line, such as `adds nounwind to @f`.
    pub description: *const c_char,
    /// The `LLVMValueRef` of the instruction, argument, function or variable that changes, or null. It may be read.
    pub subject: *mut c_void,
    /// Whether it only writes a fact down, as an attribute, a flag or an alignment.
    pub is_annotation: bool,
}

/// Deduces, rewrites and verifies a module. Unless `approve` is null, only the changes for which it returns true are
/// made. It is called on this thread, in the same order in every run.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_optimize(
    settings: Option<&AscribeSettings>,
    module: Option<&mut AscribeModule>,
    approve: Option<extern "C" fn(context: *mut c_void, change: &AscribeChange) -> bool>,
    context: *mut c_void,
) -> Option<Box<AscribeError>> {
    let ask = |by: &str, proposal: &Proposal<'_>| {
        let Some(approve) = approve else { return true };
        let (by, description) = (c_string(by), c_string(proposal));
        let annotates = |edit: &Edit| matches!(edit, Edit::Add(..) | Edit::AddFlags(..) | Edit::Align(..));
        let change = AscribeChange {
            by: by.as_ptr(),
            description: description.as_ptr(),
            subject: proposal.subject().map_or(null_mut(), NonNull::as_ptr),
            is_annotation: proposal.edits().iter().all(annotates),
        };
        approve(context, &change)
    };
    guard(|| {
        required(settings, "settings")?.ascribe.optimize_if(&mut required(module, "module")?.0, ask)?;
        Ok(())
    })
}
