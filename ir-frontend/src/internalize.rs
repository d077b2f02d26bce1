//! Hides the definitions of a whole program from the linker.

use hashbrown::HashSet;

use crate::llvm;
use crate::llvm::codes::{linkage, value_kind};
use crate::mentions::Mentions;
use crate::restraints::runtime;

pub(crate) fn internalize(module: llvm::Module) {
    let lists = [c"llvm.used", c"llvm.compiler.used"]
        .map(|name| llvm::named_global(module, name.as_ptr()).and_then(llvm::initializer));
    let mut named = Mentions::everywhere(module).symbols;
    named.extend(lists.into_iter().flatten().flat_map(llvm::operands));

    let is_local = |symbol| matches!(llvm::linkage(symbol), linkage::INTERNAL | linkage::PRIVATE);
    let stays = |&symbol: &llvm::Value| {
        matches!(llvm::linkage(symbol), linkage::AVAILABLE_EXTERNALLY | linkage::APPENDING)
            || llvm::is_declaration(symbol) != 0
            || !is_local(symbol) && (named.contains(&symbol) || runtime::stays_visible(&llvm::name(symbol)))
    };
    // C++ calls constructors through aliases, which only hide the function once nothing else can define them.
    for alias in
        llvm::aliases(module).filter(|alias| !named.contains(alias) && !runtime::stays_visible(&llvm::name(*alias)))
    {
        let function = llvm::nth(alias, 0);
        if llvm::value_kind(function) == value_kind::FUNCTION && !stays(&function) && llvm::comdat(function).is_none() {
            llvm::replace_uses(alias, function);
            llvm::set_linkage(alias, linkage::INTERNAL);
            llvm::set_dll_storage(alias, 0);
        }
    }
    let (staying, rest): (Vec<_>, Vec<_>) = llvm::functions(module).chain(llvm::globals(module)).partition(stays);
    // The linker keeps or drops a comdat as a whole, and on COFF finds it by the member of the same name.
    let kept_groups: HashSet<_> = staying.into_iter().filter_map(llvm::comdat).collect();
    for symbol in
        rest.into_iter().filter(|&symbol| llvm::comdat(symbol).is_none_or(|group| !kept_groups.contains(&group)))
    {
        if !is_local(symbol) {
            llvm::set_linkage(symbol, linkage::INTERNAL);
        }
        llvm::set_dll_storage(symbol, 0);
        llvm::set_comdat(symbol, None);
    }
}
