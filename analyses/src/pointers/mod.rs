//! Attributes of pointers.

pub mod align;
pub mod captures;
pub mod dereferenceable;
pub mod noalias;
pub mod nonnull;
pub mod readonly;
pub(crate) mod uses;

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Ir, Val};

use crate::pointers::uses::derived;

rules! {
    struct Followed;
    given ir: Ir;

    /// A pointer all of whose uses, and those of its offsets, are in `pointer_use` and `derived`.
    pub(crate) bag followed(Val);

    followed(p) <-- parameter(f, _, p), if ir[f].exact && ir[p].ty.is_pointer();
    followed(ir[c].value) <-- call(c, _, _), if ir[ir[c].value].ty.is_pointer();
    followed(v) <-- alloca(v);
    followed(v) <-- derived(v, _, _);
}

/// Whether every pointer that a call hands to the function is a parameter, in the first address space.
pub(crate) fn takes_only_plain_pointers(ir: &Ir, function: ascribe_ir::Func) -> bool {
    let is_plain =
        |parameter: Val| ir[parameter].ty == ascribe_ir::Type::Pointer(0) || !ir.holds_pointers(ir[parameter].ty);
    !ir[function].variadic && ir[function].parameters().all(is_plain)
}
