//! Debug records, which the C API does not copy with their instruction.

use std::iter::successors;

use hashbrown::HashMap;

use super::Editor;
use crate::llvm::codes::record_kind;
use crate::llvm::{self, BasicBlock, Value};

impl Editor<'_> {
    /// Appends to a block the `#dbg_value` records before an instruction, with copies in the place of their values.
    pub(super) fn copy_debug_records(&self, instruction: Value, block: BasicBlock, copies: &HashMap<Value, Value>) {
        let records = successors(llvm::first_record(instruction), |&record| llvm::next_record(record));
        for record in records.filter(|&record| llvm::record_kind(record) == record_kind::VALUE) {
            // A record of several values cannot be made, and only its expression shows that it is one.
            let expression = llvm::record_expression(record);
            let text = llvm::take_message(llvm::print_value(llvm::metadata_as_value(self.context, expression)));
            let Some(value) = (!text.contains("DW_OP_LLVM_arg")).then(|| llvm::record_value(record, 0)).flatten()
            else {
                continue;
            };
            let (value, variable) = (copies.get(&value).copied().unwrap_or(value), llvm::record_variable(record));
            llvm::append_value_record(
                self.debug_builder,
                value,
                variable,
                expression,
                llvm::record_location(record),
                block,
            );
        }
    }
}
