//! `optnone`, which forbids changing a body but not looking at it.

use crate::llvm::codes::attribute_index;
use crate::{Module, llvm};

impl Module<'_> {
    /// From now on, [`lower`](Self::lower) and [`promote_allocas`](Self::promote_allocas) take `optnone` functions, as
    /// plain `clang -O0` makes them, like any other. The attribute itself stays.
    ///
    /// This is for looking at a module: edits would no longer spare those functions either.
    pub fn analyze_optnone(&mut self) {
        self.analyzes_optnone = true;
    }

    /// Whether it defines functions and all are `optnone`, as unoptimised output of clang is.
    pub fn is_all_optnone(&self) -> bool {
        let mut definitions =
            llvm::functions(self.raw).filter(|&function| llvm::is_declaration(function) == 0).peekable();
        definitions.peek().is_some() && definitions.all(|function| optnone_of(function).is_some())
    }

    /// Does some work with `optnone` taken off, if it is to be [ignored](Self::analyze_optnone).
    pub(crate) fn past_optnone<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let functions = llvm::functions(self.raw).filter(|_| self.analyzes_optnone);
        let marked: Vec<_> = functions.filter_map(|function| Some((function, optnone_of(function)?))).collect();
        for &(function, optnone) in &marked {
            llvm::remove_attribute(function, attribute_index::FUNCTION, llvm::attribute_kind(optnone));
        }
        let result = work(self);
        for (function, optnone) in marked {
            llvm::add_attribute(function, attribute_index::FUNCTION, optnone);
        }
        result
    }
}

fn optnone_of(function: llvm::Value) -> Option<llvm::Attribute> {
    let optnone = llvm::attribute_id("optnone");
    llvm::attributes_at(function, attribute_index::FUNCTION)
        .find(|&attribute| llvm::is_string_attribute(attribute) == 0 && llvm::attribute_kind(attribute) == optnone)
}
