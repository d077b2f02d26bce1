//! Decides the new signatures, from what the other edits have left of the functions and their calls.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::Editor;
use super::control::dead_functions;
use super::fields::EntryLoad;
use crate::llvm::codes::{attribute_index, opcode, tail_kind, type_kind};
use crate::llvm::{self, Value};
use crate::{Edit, Func, Position, Val};

/// What becomes of a parameter.
pub(super) enum Parameter {
    Stays,
    /// These take its place. With none, it just goes.
    Becomes(Vec<EntryLoad>),
}

/// What becomes of a function's type.
pub(super) struct Signature {
    pub parameters: Vec<Parameter>,
    pub loses_result: bool,
}

impl Editor<'_> {
    /// Puts poison where calls pass a parameter that goes, and where `ret` gives a result that goes. What computed
    /// those is then unused.
    pub(super) fn plan_signatures(
        &self,
        edits: &[Edit],
        mut privatized: BTreeMap<Val, Vec<EntryLoad>>,
    ) -> Vec<(Value, Signature)> {
        let (ir, dead) = (self.ir, dead_functions(edits));
        let mut offers = BTreeMap::<Func, Vec<Value>>::new();
        offers.extend(privatized.keys().filter_map(|&parameter| Some((ir.function_of(parameter)?, Vec::new()))));
        for edit in edits {
            let (function, offer) = match *edit {
                Edit::RemoveFromSignature(Position::Returned(function)) => (function, self.handles.function(function)),
                Edit::RemoveFromSignature(Position::Argument(function, position)) => {
                    (function, llvm::nth_parameter(self.handles.function(function), position))
                }
                _ => continue,
            };
            offers.entry(function).or_default().push(offer);
        }
        offers.retain(|function, _| !dead.contains(function) && can_change(self.handles.function(*function)));
        let unused = self.unused_among(&offers.values().flatten().copied().collect());

        let mut plan = |function: Func| {
            let fate = |parameter: Val| match privatized.remove(&parameter) {
                Some(loads) => Parameter::Becomes(loads),
                None if unused.contains(&self.handle(parameter)) => Parameter::Becomes(Vec::new()),
                None => Parameter::Stays,
            };
            let (handle, parameters) = (self.handles.function(function), ir[function].parameters().map(fate).collect());
            disconnect(handle, &unused);
            (handle, Signature { parameters, loses_result: unused.contains(&handle) })
        };
        offers.into_keys().map(&mut plan).collect()
    }

    pub(super) fn change_signatures(&mut self, module: llvm::Module, signatures: Vec<(Value, Signature)>) {
        for (function, mut signature) in signatures {
            for (fate, parameter) in signature.parameters.iter_mut().zip(llvm::parameters(function)) {
                let Parameter::Becomes(loads) = fate else { continue };
                loads
                    .extract_if(.., |field| llvm::first_use(field.load).is_none())
                    .for_each(|field| self.erase_field(field));
                let ours: Vec<_> = loads.iter().flat_map(|field| [field.load, llvm::nth(field.load, 0)]).collect();
                let has_float = loads.iter().any(|field| {
                    !matches!(llvm::type_kind(llvm::type_of(field.load)), type_kind::INTEGER | type_kind::POINTER)
                });
                if llvm::users(parameter).any(|user| !ours.contains(&user)) || has_float && !agree_on_floats(function) {
                    *fate = Parameter::Stays;
                }
            }
            if signature.loses_result || signature.parameters.iter().any(|fate| !matches!(fate, Parameter::Stays)) {
                self.rebuild_function(module, function, &signature);
            }
        }
    }

    pub(super) fn erase_field(&mut self, field: EntryLoad) {
        let address = llvm::nth(field.load, 0);
        self.erase(field.load);
        if field.offset != 0 {
            self.erase(address);
        }
    }
}

/// Whether every use is a call that fits, and no `musttail` ties the function's type to another's.
fn can_change(function: Value) -> bool {
    let is_must_tail = |call| llvm::opcode(call) == opcode::CALL && llvm::tail_kind(call) == tail_kind::MUST_TAIL;
    let is_plain_call = |user| {
        matches!(llvm::opcode(user), opcode::CALL | opcode::INVOKE)
            && llvm::called_value(user) == function
            && llvm::operands(user).filter(|&operand| operand == function).count() == 1
            && llvm::called_type(user) == llvm::value_type(function)
            && !is_must_tail(user)
    };
    llvm::users(function).all(is_plain_call) && !llvm::blocks(function).flat_map(llvm::instructions).any(is_must_tail)
}

/// Whether a function and its callers have the same target features, which decide where floats are passed.
fn agree_on_floats(function: Value) -> bool {
    let features = |function| {
        ["target-cpu", "target-features", "use-soft-float"].map(|key| {
            llvm::string_attribute(function, attribute_index::FUNCTION, key.as_ptr().cast(), key.len() as u32)
        })
    };
    llvm::users(function).all(|call| features(llvm::block_parent(llvm::parent(call))) == features(function))
}

fn disconnect(function: Value, unused: &HashSet<Value>) {
    let poison =
        |user, position| llvm::set_operand(user, position, llvm::poison(llvm::type_of(llvm::nth(user, position))));
    for (position, _) in (0..).zip(llvm::parameters(function)).filter(|(_, parameter)| unused.contains(parameter)) {
        llvm::users(function).for_each(|call| poison(call, position));
    }
    if unused.contains(&function) {
        returns(function).for_each(|ret| poison(ret, 0));
    }
}

pub(super) fn returns(function: Value) -> impl Iterator<Item = Value> {
    llvm::blocks(function).filter_map(llvm::terminator).filter(|&last| llvm::opcode(last) == opcode::RET)
}
