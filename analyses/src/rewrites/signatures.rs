//! The functions whose signature may change.

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Func, Ir};

use crate::flow::directly_called;

rules! {
    struct Signatures;
    given ir: Ir;

    /// A `musttail` call ties its type to another's, or a caller may not be rewritten.
    relation tied(Func);
    /// It and all its calls can be given another type.
    pub(super) relation retypable(Func);

    tied(f) <-- call(c, f, _), if ir[c].must_tail;
    tied(callee) <-- direct_call(c, callee, _), if ir[c].must_tail || !ir[ir[c].caller].editable;
    retypable(f) <-- directly_called(f), if ir[f].free_signature, !tied(f);
}
