//! Machine code for this machine, so that tests can run IR with nothing installed but Rust and its linker.

use std::ffi::CString;
use std::ptr::null_mut;

use crate::{Error, Module, llvm};

impl Module<'_> {
    /// Compiles the module to an object file, after LLVM's `-O2` if `optimise`. For tests; not a stable interface.
    #[doc(hidden)]
    pub fn into_object(mut self, optimise: bool) -> Result<Vec<u8>, Error> {
        const POSITION_INDEPENDENT: u32 = 2;
        const OBJECT_FILE: u32 = 1;
        static INITIALIZE: std::sync::Once = std::sync::Once::new();
        INITIALIZE.call_once(|| {
            let architecture = if cfg!(target_arch = "aarch64") { "AArch64" } else { "X86" };
            let parts = ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"];
            let names =
                parts.into_iter().filter_map(|part| CString::new(format!("LLVMInitialize{architecture}{part}")).ok());
            names.filter_map(|name| llvm::symbol(&name)).for_each(|initialize| initialize());
        });
        let (triple, mut target, mut message, mut object) = (llvm::default_triple(), None, null_mut(), None);
        llvm::target_from_triple(triple, &raw mut target, &raw mut message);
        let machine = target.map(|target| {
            let level = if optimise { 2 } else { 0 };
            llvm::create_target_machine(target, triple, llvm::UNNAMED, llvm::UNNAMED, level, POSITION_INDEPENDENT, 0)
        });
        llvm::dispose_message(triple);
        if let Some(machine) = machine {
            if !optimise || self.run_passes(c"default<O2>").is_ok() {
                llvm::emit_code(machine, self.raw, OBJECT_FILE, &raw mut message, &raw mut object);
            }
            llvm::dispose_target_machine(machine);
        }
        object.map(llvm::take_buffer).ok_or_else(|| Error::Llvm(llvm::take_message(message)))
    }
}
