//! Gives the calls of a function to declarations that do nothing, so that asking a question does not change its answer.

use hashbrown::HashMap;

use crate::llvm::codes::{attribute_index, linkage, opcode, type_kind, value_kind};
use crate::{Error, Func, Ir, Kind, Module, Val, llvm};

const PREFIX: &str = "ascribe.";
/// In a stand-in's name, where the others have a number.
const FOR_POINTERS: &str = "pointer";

/// A declaration that has taken over some calls of a function. Its name, `ascribe.ROLE.NUMBER.NAME`, says all of this.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct StandIn<'a> {
    /// What its calls are for.
    pub role: &'a str,
    /// The name of the function that it stands for.
    pub name: &'a str,
    /// Whether it has taken the place of the function's address, so that calls through pointers may reach it.
    pub is_address_taken: bool,
}

impl Ir {
    /// What a function stands for, if [`Module::add_stand_ins`] made it.
    #[doc(hidden)]
    pub fn stand_in(&self, function: Func) -> Option<StandIn<'_>> {
        let (role, rest) = self.name(function).strip_prefix(PREFIX)?.split_once('.')?;
        let (number, name) = rest.split_once('.')?;
        Some(StandIn { role, name, is_address_taken: number == FOR_POINTERS })
    }
}

impl Module<'_> {
    /// Makes every call of these functions, each given by a role and a name, touch no memory and keep no pointer. The
    /// program then behaves differently, so the module is only fit to be looked at.
    ///
    /// A call may still unwind or never come back, as a failed assertion does. Otherwise a later access would prove
    /// the very assertion that guards it.
    #[doc(hidden)]
    pub fn add_stand_ins(&mut self, roles: &[(&str, &str)]) {
        self.lowered = None;
        let named = |name: &str| llvm::functions(self.raw).find(|&function| llvm::name(function) == name.as_bytes());
        let replaced: Vec<_> = roles
            .iter()
            .filter_map(|&(role, name)| named(name).filter(|&function| self.replace(function, role, name)))
            .collect();
        // What only a body leads to must not pass for unreachable. Any other body never runs.
        for function in replaced.into_iter().filter(|&function| llvm::is_declaration(function) == 0) {
            llvm::set_linkage(function, if leads_on(function) { linkage::EXTERNAL } else { linkage::INTERNAL });
        }
    }

    /// Returns whether the function has no use left.
    fn replace(&self, function: llvm::Value, role: &str, name: &str) -> bool {
        let module = self.raw;
        let declare = |number: &str, ty, convention| {
            let stand_in = llvm::add_function(module, llvm::UNNAMED, ty);
            llvm::set_name(stand_in, format!("{PREFIX}{role}.{number}.{name}").as_bytes());
            llvm::set_calling_convention(stand_in, convention);
            mark_inert(module, stand_in, llvm::parameters(stand_in));
            stand_in
        };

        // A call without a prototype has a type of its own, and is resolved only to a function of that type.
        let mut by_type = HashMap::new();
        for call in direct_calls(function) {
            let (number, ty) = (by_type.len().to_string(), (llvm::called_type(call), llvm::call_convention(call)));
            let stand_in = *by_type.entry(ty).or_insert_with(|| declare(&number, ty.0, ty.1));
            llvm::set_operand(call, llvm::operand_count(call) as u32 - 1, stand_in);
            mark_inert(module, call, llvm::operands(call).take(llvm::argument_count(call) as usize));
        }

        if llvm::users(function).next().is_some() {
            let stand_in = declare(FOR_POINTERS, llvm::value_type(function), llvm::calling_convention(function));
            let needs_body = llvm::users(function).any(|user| llvm::value_kind(user) == value_kind::BLOCK_ADDRESS);
            if needs_body || llvm::type_of(stand_in) != llvm::type_of(function) {
                return false;
            }
            llvm::replace_uses(function, stand_in);
        }
        true
    }

    /// The direct calls in blocks that no path reaches, which `ir` does not describe, each with its callee.
    #[doc(hidden)]
    pub fn unreached_calls(&self, ir: &Ir) -> Result<Vec<(Val, Func)>, Error> {
        let handles = self.handles(ir)?;
        let functions: HashMap<_, _> = ir.functions().map(|function| (handles.function(function), function)).collect();
        let callee = |value| functions.get(&called(handles.get(value)?)?).copied();
        let unreached = ir.values().filter(|&value| ir[value].kind == Kind::Unreached);
        Ok(unreached.filter_map(|value| Some((value, callee(value)?))).collect())
    }
}

fn called(value: llvm::Value) -> Option<llvm::Value> {
    let is_call = llvm::is_instruction(value) && matches!(llvm::opcode(value), opcode::CALL | opcode::INVOKE);
    is_call.then(|| llvm::called_value(value))
}

/// Those that name the function, or an alias of it.
fn direct_calls(function: llvm::Value) -> Vec<llvm::Value> {
    let aliases = llvm::users(function).filter(|&user| llvm::value_kind(user) == value_kind::GLOBAL_ALIAS);
    let calls_of = |callee| llvm::users(callee).filter(move |&user| called(user) == Some(callee));
    calls_of(function).chain(aliases.flat_map(direct_calls)).collect()
}

/// Whether a body may run other code of the module.
fn leads_on(function: llvm::Value) -> bool {
    let is_foreign = |callee| {
        llvm::value_kind(callee) == value_kind::FUNCTION
            && llvm::is_declaration(callee) != 0
            && !llvm::name(callee).starts_with(PREFIX.as_bytes())
    };
    let has_body = |operand| llvm::value_kind(operand) == value_kind::FUNCTION && !is_foreign(operand);
    llvm::blocks(function).flat_map(llvm::instructions).any(|instruction| {
        called(instruction).is_some_and(|callee| !is_foreign(callee)) || llvm::operands(instruction).any(has_body)
    })
}

/// Marks a declaration or a call, given its parameters or arguments.
fn mark_inert(module: llvm::Module, holder: llvm::Value, inputs: impl Iterator<Item = llvm::Value>) {
    // For `memory` and `captures`, zero is `none`.
    let add = |index, name| {
        let attribute = llvm::create_attribute(llvm::module_context(module), llvm::attribute_id(name), 0);
        llvm::add_attribute_at(holder, index, attribute);
    };
    for name in ["memory", "nocallback", "nofree", "nosync"] {
        add(attribute_index::FUNCTION, name);
    }
    llvm::remove_attribute_at(holder, attribute_index::FUNCTION, llvm::attribute_id("willreturn"));
    for (index, input) in (1..).zip(inputs) {
        if llvm::type_kind(llvm::type_of(input)) == type_kind::POINTER {
            for name in ["readonly", "writeonly"] {
                llvm::remove_attribute_at(holder, index, llvm::attribute_id(name));
            }
            add(index, "captures");
            add(index, "readnone");
        }
    }
}
