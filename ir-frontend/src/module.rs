//! A module that LLVM holds: reading, lowering, editing, verifying and writing it.

use std::ffi::{CStr, c_void};
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;

use rayon::ThreadPool;

use crate::internalize::internalize;
use crate::lower::{Handles, lower};
use crate::{Edit, Error, Ir, apply, llvm, reading, runaway};

/// The largest input that is read: 1 GiB.
pub const MAX_INPUT_BYTES: u64 = 1 << 30;

/// An LLVM module that has passed the verifier.
///
/// Each one that is read has a context of its own, so separate modules can be used on separate threads.
pub struct Module<'host> {
    pub(crate) raw: llvm::Module,
    name: String,
    warnings: Vec<String>,
    owned: bool,
    is_whole_program: bool,
    pub(crate) analyzes_optnone: bool,
    /// The size of what was read, which bounds what LLVM may spend on it.
    input_bytes: Option<usize>,
    pub(crate) lowered: Option<(Arc<Ir>, Handles)>,
    host: PhantomData<&'host mut ()>,
}

impl Module<'static> {
    /// Reads a file of text or bitcode.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|cause| Error::Read { name: name.clone(), cause })?;
        if file.metadata().is_ok_and(|file| file.len() > MAX_INPUT_BYTES) {
            return Err(Error::TooLarge { name });
        }
        Self::read(file, &name)
    }

    /// Reads text or bitcode to its end. `name` is for messages.
    pub fn read(input: impl Read, name: &str) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        input
            .take(MAX_INPUT_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::Read { name: name.to_owned(), cause })?;
        Self::parse_owned(bytes, name)
    }

    /// Parses text or bitcode. `name` is for messages.
    ///
    /// LLVM's reader can end the process on damaged bitcode. See [`exit_on_crash`](crate::exit_on_crash).
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self, Error> {
        Self::read(bytes, name)
    }

    fn parse_owned(mut bytes: Vec<u8>, name: &str) -> Result<Self, Error> {
        if bytes.len() as u64 > MAX_INPUT_BYTES {
            return Err(Error::TooLarge { name: name.to_owned() });
        }
        llvm::load()?;
        let _watch = runaway::watch(bytes.len());
        // The parser wants a zero after the text.
        bytes.push(0);
        let input = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let label = [name.replace('\0', "").as_bytes(), b"\0"].concat();
        let buffer = llvm::borrow_buffer(input.as_ptr().cast(), input.len() - 1, label.as_ptr().cast(), 1);
        let (context, mut raw, mut message) = (llvm::create_context(), None, null_mut());
        let mut warnings = Vec::from_iter(reading::lost_summary(input));
        llvm::set_diagnostic_handler(context, reading::keep_diagnostic, (&raw mut warnings).cast());
        llvm::parse_ir(context, buffer, &raw mut raw, &raw mut message);
        llvm::set_diagnostic_handler(context, reading::keep_diagnostic, null_mut());
        llvm::dispose_buffer(buffer);
        let Some(raw) = raw else {
            llvm::dispose_context(context);
            return Err(Error::Parse {
                name: name.to_owned(),
                message: reading::failure(llvm::take_message(message), input, name),
            });
        };
        let module = Self {
            raw,
            name: name.to_owned(),
            warnings,
            owned: true,
            is_whole_program: false,
            analyzes_optnone: false,
            input_bytes: Some(bytes.len()),
            lowered: None,
            host: PhantomData,
        };
        module.verify().map(|()| module)
    }
}

impl<'host> Module<'host> {
    /// Works on a module that the host owns, in place. It is verified first.
    ///
    /// # Safety
    /// `raw` is an `LLVMModuleRef` of LLVM 22, whose shared library the process is linked to. It stays alive, and
    /// nothing else uses it or its context, during `'host`. The host's handles to what edits erase become invalid.
    pub unsafe fn borrow_raw(raw: NonNull<c_void>, name: &str) -> Result<Self, Error> {
        llvm::load_from_host()?;
        let module = Self {
            raw: llvm::Module(raw),
            name: name.to_owned(),
            warnings: Vec::new(),
            owned: false,
            is_whole_program: false,
            analyzes_optnone: false,
            input_bytes: None,
            lowered: None,
            host: PhantomData,
        };
        module.verify().map(|()| module)
    }

    /// Works on a module of `inkwell` 0.11, in place. It is verified first. The host has to link LLVM 22 as a shared
    /// library.
    ///
    /// Edits erase values and blocks, as `inkwell`'s own `run_passes` does, so look them up again afterwards.
    #[cfg(feature = "inkwell")]
    pub fn from_inkwell(module: &'host mut inkwell::module::Module<'_>) -> Result<Self, Error> {
        let raw = NonNull::new(module.as_mut_ptr().cast()).expect("inkwell holds no null module");
        // SAFETY: the borrow keeps the module alive and to ourselves, and inkwell keeps its context on this thread.
        // Handles to erased values dangle on the same terms as after inkwell's own safe calls that erase.
        unsafe { Self::borrow_raw(raw, &module.get_name().to_string_lossy()) }
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the file held that the module does not, such as debug information of an older version.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Runs LLVM's verifier.
    pub fn verify(&self) -> Result<(), Error> {
        const RETURN_STATUS: u32 = 2;
        let mut message = null_mut();
        let broken = llvm::verify_module(self.raw, RETURN_STATUS, &raw mut message) != 0;
        let message = llvm::take_message(message).lines().take(12).collect::<Vec<_>>().join("\n");
        if broken { Err(Error::Invalid { name: self.name.clone(), message }) } else { Ok(()) }
    }

    /// A module of its own with the same contents, which is a whole program if this one is.
    pub fn duplicate(&self) -> Result<Module<'static>, Error> {
        let mut copy = Module::parse(&self.to_bitcode(), self.name())?;
        (copy.is_whole_program, copy.analyzes_optnone) = (self.is_whole_program, self.analyzes_optnone);
        Ok(copy)
    }

    /// Lowers everything. Ids hold until the module next changes or is lowered again.
    pub fn lower(&mut self) -> Arc<Ir> {
        self.lower_with(None)
    }

    /// As [`lower`](Self::lower), with the help of a thread of the pool.
    #[doc(hidden)]
    pub fn lower_with(&mut self, pool: Option<&ThreadPool>) -> Arc<Ir> {
        self.lowered = None;
        let (mut ir, handles) = self.past_optnone(|module| lower(module.raw, pool));
        let main = llvm::named_function(self.raw, c"main".as_ptr());
        ir.whole_program = self.is_whole_program && main.is_some_and(|main| llvm::users(main).next().is_none());
        Arc::clone(&self.lowered.insert((Arc::new(ir), handles)).0)
    }

    pub(crate) fn handles(&self, ir: &Ir) -> Result<&Handles, Error> {
        let latest = self.lowered.as_ref().filter(|(latest, _)| std::ptr::eq(&**latest, ir));
        latest.map(|(_, handles)| handles).ok_or(Error::StaleEdits)
    }

    /// Applies edits whose ids come from `ir`, the latest lowering. [Verify](Self::verify) before writing the result.
    pub fn apply(&mut self, ir: &Ir, edits: impl IntoIterator<Item = Edit>) -> Result<(), Error> {
        apply::apply(self.raw, ir, self.handles(ir)?, &edits.into_iter().collect::<Vec<_>>())?;
        self.lowered = None;
        Ok(())
    }

    /// Adds run-time checks: each fact's description, with the places that watch it.
    #[doc(hidden)]
    pub fn instrument(&mut self, ir: &Ir, facts: &[(String, Vec<crate::Probe>)]) -> Result<(), Error> {
        apply::instrument(self.raw, ir, self.handles(ir)?, facts)?;
        self.lowered = None;
        Ok(())
    }

    /// Gives internal linkage to every definition but `main` and those that the runtime or assembly may name, as
    /// link-time optimisation does for an executable.
    pub fn internalize(&mut self) -> Result<(), Error> {
        if llvm::named_function(self.raw, c"main".as_ptr()).is_none_or(|main| llvm::is_declaration(main) != 0) {
            return Err(Error::NoMain { name: self.name.clone() });
        }
        self.lowered = None;
        internalize(self.raw);
        self.is_whole_program = true;
        Ok(())
    }

    /// Promotes stack slots to SSA values with LLVM's `mem2reg`, which passes over `optnone` functions.
    pub fn promote_allocas(&mut self) -> Result<(), Error> {
        self.past_optnone(|module| module.run_passes(c"function(mem2reg)"))
    }

    /// Runs LLVM's own passes, named as in `opt -passes`, to prepare a module or to compare with them.
    #[doc(hidden)]
    pub fn run_passes(&mut self, pipeline: &CStr) -> Result<(), Error> {
        self.lowered = None;
        let options = llvm::create_pass_options();
        let failure = llvm::run_passes(self.raw, pipeline.as_ptr(), None, options);
        llvm::dispose_pass_options(options);
        let Some(message) = failure.map(llvm::error_message) else { return Ok(()) };
        let text = String::from_utf8_lossy(&llvm::c_bytes(message)).into_owned();
        llvm::dispose_error_message(message);
        Err(Error::Llvm(text))
    }

    /// The module as bitcode.
    pub fn to_bitcode(&self) -> Vec<u8> {
        let _watch = self.input_bytes.and_then(runaway::watch);
        llvm::take_buffer(llvm::write_bitcode(self.raw))
    }

    /// The module as text.
    pub fn to_text(&self) -> Vec<u8> {
        // The identifier is printed raw in a comment, where a line break in a file's name would end it.
        if self.owned {
            let identifier = self.name.replace(char::is_control, "?");
            llvm::set_module_identifier(self.raw, identifier.as_ptr().cast(), identifier.len());
        }
        let _watch = self.input_bytes.and_then(runaway::watch);
        llvm::take_bytes(llvm::print_module(self.raw))
    }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        if self.owned {
            // A context takes its modules with it.
            llvm::dispose_context(llvm::module_context(self.raw));
        }
    }
}
