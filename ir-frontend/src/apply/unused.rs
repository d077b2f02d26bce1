//! Which parameters and results are left without a use. That depends on which other edits are in the list, so it is
//! checked here and not taken on trust.

use std::iter::successors;

use hashbrown::{HashMap, HashSet};

use super::Editor;
use crate::llvm::codes::{opcode, value_kind};
use crate::llvm::{self, Use, Value};

impl Editor<'_> {
    /// The `offered` parameters and results that only each other and doomed instructions use. A function stands for
    /// its result.
    pub(super) fn unused_among(&self, offered: &HashSet<Value>) -> HashSet<Value> {
        // For each value that may go, those that stay if it does.
        let mut suppliers = HashMap::<_, Vec<_>>::new();
        let (mut pending, mut unused, mut kept) =
            (Vec::from_iter(offered.iter().copied()), offered.clone(), Vec::new());
        while let Some(value) = pending.pop() {
            let is_result = llvm::value_kind(value) == value_kind::FUNCTION;
            let holders =
                is_result.then(|| llvm::users(value)).into_iter().flatten().chain((!is_result).then_some(value));
            for one in
                holders.flat_map(|holder| successors(llvm::first_use(holder), |&earlier| llvm::next_use(earlier)))
            {
                let user = Some(llvm::user(one)).filter(|user| self.doomed.contains(user));
                let Some(consumer) = receiver(one).filter(|receiver| offered.contains(receiver)).or(user) else {
                    kept.push(value);
                    break;
                };
                suppliers.entry(consumer).or_default().push(value);
                pending.extend(unused.insert(consumer).then_some(consumer));
            }
        }
        while let Some(value) = kept.pop() {
            unused.remove(&value);
            kept.extend(suppliers.remove(&value).unwrap_or_default());
        }
        unused.retain(|value| offered.contains(value));
        unused
    }
}

/// The parameter or the function's result that a use hands its value to.
fn receiver(one: Use) -> Option<Value> {
    let user = llvm::user(one);
    match llvm::opcode(user) {
        opcode::RET => Some(llvm::block_parent(llvm::parent(user))),
        opcode::CALL | opcode::INVOKE => {
            let callee =
                Some(llvm::called_value(user)).filter(|&callee| llvm::value_kind(callee) == value_kind::FUNCTION)?;
            let mut parameters = llvm::parameters(callee).zip(0..llvm::argument_count(user));
            parameters.find(|&(_, position)| llvm::operand_use(user, position) == one).map(|(parameter, _)| parameter)
        }
        _ => None,
    }
}
