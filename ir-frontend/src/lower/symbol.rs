//! Global variables and the heads of functions.

use ascribe_framework::Key;

use super::{Lowering, operation, restraints, types};
use crate::llvm::codes::{attribute_index, linkage, opcode, value_kind};
use crate::{
    Block, Change, Constant, Func, Function, FunctionFlags, GlobalSymbol, Kind, Place, Span, Symbol, Type, llvm,
};

/// The personalities of structured exception handling.
const ASYNCHRONOUS_PERSONALITIES: [&[u8]; 3] = [b"__C_specific_handler", b"_except_handler3", b"_except_handler4"];

impl Lowering {
    pub(super) fn symbols(&mut self) {
        let handles: Vec<_> = llvm::functions(self.module).chain(llvm::globals(self.module)).collect();
        handles.iter().for_each(|&handle| self.symbol(handle));
        if !self.for_facts {
            return;
        }
        for (index, handle) in handles.into_iter().enumerate() {
            if !self.ir.symbols[index].open && self.has_hidden_use(handle) {
                self.ir.symbols[index].exposed = true;
                self.ir.symbols[index].open = self.has_unmodelled_use(handle);
            }
            let GlobalSymbol { function, constant, open, size, .. } = self.ir.symbols[index];
            if let Some(function) = function {
                self.ir.functions[index].free_signature = self.has_free_signature(function);
            }
            let Some(initializer) = function.is_none().then(|| llvm::initializer(handle)).flatten() else { continue };
            self.ir.symbols[index].initial_parts = self.initial_parts(initializer);
            self.ir.symbols[index].is_final = self.has_final_value(handle);
            self.ir.symbols[index].open |= !self.ir.symbols[index].is_final;
            if (constant || !open) && self.ir.symbols[index].is_final {
                self.ir.symbols[index].initializer = self.initializer(initializer, size);
            }
        }
    }

    fn symbol(&mut self, handle: llvm::Value) {
        let (symbol, ty) = (Symbol::from_index(self.ir.symbols.len() as u32), self.types.of(handle));
        let address = self.ir.add_address(symbol, 0, ty);
        self.handles.set(address, handle);
        self.constants.insert(handle, address);

        self.ir.pointer_size = self.ir.pointer_size.max(self.types.access_size(llvm::type_of(handle)));
        let is_variable = llvm::value_kind(handle) == value_kind::GLOBAL_VARIABLE;
        let (contents, linkage) = (llvm::value_type(handle), llvm::linkage(handle));
        let size = if is_variable { self.types.size(contents).unwrap_or(0) } else { 0 };
        let align = match llvm::alignment(handle) {
            // A function's address may carry flags in its low bits.
            _ if !is_variable => 1,
            0 => self.types.abi_alignment(contents),
            stated => stated,
        };
        let absolute = || llvm::metadata_id(llvm::module_context(self.module), "absolute_symbol");
        let is_absolute =
            llvm::is_declaration(handle) != 0 && llvm::attachments(handle).iter().any(|entry| entry.0 == absolute());
        let name = String::from_utf8_lossy(&llvm::name(handle)).into();
        let exposed = !is_local(linkage) || !llvm::c_bytes(llvm::section(handle)).is_empty();
        self.ir.symbols.push(GlobalSymbol {
            name,
            address,
            function: (!is_variable).then(|| Func::from_index(symbol.index())),
            exposed,
            open: exposed,
            is_final: false,
            initial_parts: Box::default(),
            nullable: linkage == linkage::EXTERNAL_WEAK || ty != Type::Pointer(0) || is_absolute,
            distinct: self.is_exact(handle) && llvm::unnamed_address(handle) == 0,
            thread_local: is_variable && llvm::is_thread_local(handle) != 0,
            constant: is_variable && llvm::is_constant_global(handle) != 0,
            size,
            align: align.trailing_zeros() as u8,
            initializer: None,
        });
        if !is_variable {
            self.function_head(handle, symbol);
        }
    }

    fn function_head(&mut self, handle: llvm::Value, symbol: Symbol) {
        let (function, ty) = (Func::from_index(symbol.index()), llvm::value_type(handle));
        let (place, entry) = (Some((function, Block::from_index(0))), self.ir.add_point(Place::Entry(function)));
        let result = self.types.lower(llvm::return_type(ty));
        let returned = self.ir.add_value(Kind::Returned, result, place);
        self.ir.value_mut(returned).attributes = self.value_attributes(handle, attribute_index::RETURN);
        for (position, parameter) in (0..).zip(llvm::parameters(handle)) {
            let value = self.ir.add_value(Kind::Argument(position), self.types.of(parameter), place);
            self.ir.value_mut(value).attributes = self.value_attributes(handle, position + 1);
            self.ir.value_mut(value).at = entry;
            self.handles.set(value, parameter);
        }

        let parameters = Span::new(returned.index() as usize + 1, self.ir.values.len());
        let mut declared = self.attributes.function(handle);
        declared.flags |= restraints::unstated_flags(&self.ir[symbol].name);
        let is_pure = declared.memory.is_empty() && declared.has(FunctionFlags::WILLRETURN | FunctionFlags::NOUNWIND);
        let forbidden = self.head_restraints(handle, parameters.end - parameters.start, is_pure);
        let personality = (llvm::has_personality(handle) != 0).then(|| llvm::name(llvm::personality(handle)));
        let builtin = (llvm::intrinsic_id(handle) != 0).then(|| operation::builtin(&self.ir[symbol].name));
        self.ir.functions.push(Function {
            symbol,
            returned,
            entry,
            declared,
            exact: self.is_exact(handle) && !forbidden.contains(Change::RELIANCE),
            editable: !forbidden.contains(Change::BODY),
            forbidden,
            free_signature: false,
            variadic: llvm::is_variadic(ty) != 0,
            asynchronous_unwind: personality
                .is_some_and(|name| ASYNCHRONOUS_PERSONALITIES.contains(&&name[..]) || self.has_flag("eh-asynch")),
            intrinsic: builtin.map(operation::Builtin::as_call),
            allocator: self.attributes.allocator(handle),
            signature: self.types.signature(ty, llvm::calling_convention(handle)),
            parameters,
            blocks: Span::default(),
        });
        self.builtins.push(builtin);
        self.handles.functions.push(handle);
    }

    fn has_free_signature(&self, function: Func) -> bool {
        let (ir, head) = (&self.ir, &self.ir[function]);
        head.exact
            && !ir[head.symbol].exposed
            && !head.variadic
            && head.allocator.is_none()
            // The C API makes functions in this address space only.
            && ir[ir[head.symbol].address].ty == Type::Pointer(types::address_space(self.module, b'P'))
    }

    /// Whether the definition here is the one that the program uses.
    fn is_exact(&self, symbol: llvm::Value) -> bool {
        let linkage = llvm::linkage(symbol);
        // The C API does not show `dso_local`, so under semantic interposition only visibility rules a swap out.
        let stays = || llvm::visibility(symbol) != 0 || !self.has_flag("SemanticInterposition");
        llvm::is_declaration(symbol) == 0 && (is_local(linkage) || linkage == linkage::EXTERNAL && stays())
    }

    /// Whether a variable starts with its initializer, whichever definition the linker takes.
    fn has_final_value(&self, variable: llvm::Value) -> bool {
        let is_same_everywhere = matches!(
            llvm::linkage(variable),
            linkage::LINK_ONCE_ODR | linkage::WEAK_ODR | linkage::AVAILABLE_EXTERNALLY
        );
        (self.is_exact(variable) || is_same_everywhere) && llvm::is_externally_initialized(variable) == 0
    }

    fn has_flag(&self, name: &str) -> bool {
        let flag = llvm::module_flag(self.module, name.as_ptr().cast(), name.len());
        let value = flag.map(|flag| llvm::metadata_as_value(llvm::module_context(self.module), flag));
        value
            .and_then(|value| llvm::operand(value, 0))
            .is_some_and(|value| llvm::value_kind(value) != value_kind::CONSTANT_INT || llvm::int_value(value) != 0)
    }

    /// Whether the symbol is used other than as an instruction's operand, directly or with a constant offset.
    fn has_hidden_use(&mut self, symbol: llvm::Value) -> bool {
        llvm::users(symbol).any(|user| match llvm::value_kind(user) {
            _ if llvm::is_instruction(user) => false,
            value_kind::CONSTANT_EXPR if llvm::const_opcode(user) == opcode::GET_ELEMENT_PTR => {
                let lowered = self.value(user);
                !matches!(self.ir.constant(lowered), Some(Constant::Address(..)))
                    || !llvm::users(user).all(llvm::is_instruction)
            }
            _ => true,
        })
    }
}

fn is_local(linkage: u32) -> bool {
    matches!(linkage, linkage::INTERNAL | linkage::PRIVATE)
}
