//! An indirect call becomes direct when its callee is replaced, and the verifier asks more of a direct one.

use std::collections::BTreeSet;

use super::Editor;
use crate::Func;
use crate::llvm::codes::{opcode, value_kind};
use crate::llvm::{self, UNNAMED, Value};
use crate::lower::bundles;
use crate::restraints::tables::{INDIRECT_BUNDLES, has_name};

impl Editor<'_> {
    /// The functions with a call that would not be valid if it were direct.
    pub(super) fn delicate_callers(&self) -> BTreeSet<Func> {
        let ir = self.ir;
        let indirect = ir.calls().filter(|&call| ir[call].callee.is_none()).map(|call| &ir[call]);
        let is_delicate = |call| missing_scope(call).is_some() || must_stay_indirect(call);
        indirect.filter(|site| is_delicate(self.handle(site.value))).map(|site| site.caller).collect()
    }

    pub(super) fn repair_direct_calls(&self, callers: BTreeSet<Func>) {
        let bodies = callers.into_iter().flat_map(|caller| llvm::blocks(self.handles.function(caller)));
        let is_direct = |&call: &Value| {
            matches!(llvm::opcode(call), opcode::CALL | opcode::INVOKE)
                && llvm::value_kind(llvm::called_value(call)) == value_kind::FUNCTION
        };
        for call in bodies.flat_map(llvm::instructions).filter(is_direct) {
            if let Some(scope) = missing_scope(call).filter(|_| llvm::subprogram(llvm::called_value(call)).is_some()) {
                // Line zero is code that comes from no line.
                llvm::set_debug_location(call, Some(llvm::create_location(self.context, 0, 0, scope, None)));
            }
            if must_stay_indirect(call) {
                self.build_before(call);
                let hidden = llvm::build_freeze(self.builder, llvm::called_value(call), UNNAMED);
                llvm::set_operand(call, llvm::operand_count(call) as u32 - 1, hidden);
            }
        }
    }
}

/// The function's scope, if it has debug information and the call has no location.
fn missing_scope(call: Value) -> Option<llvm::Metadata> {
    llvm::subprogram(llvm::block_parent(llvm::parent(call))).filter(|_| llvm::debug_location(call).is_none())
}

fn must_stay_indirect(call: Value) -> bool {
    bundles(call).any(|(tag, _)| has_name(INDIRECT_BUNDLES, &tag))
}
