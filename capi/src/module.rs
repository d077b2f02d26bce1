//! Opening, preparing and writing modules.

use std::ffi::{OsStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::ptr::NonNull;

use ascribe::Module;

use crate::error::{AscribeError, deliver, guard, release, required};
use crate::text::{AscribeBytes, read_bytes};

/// An LLVM module that has passed the verifier. One thread may use it at a time.
pub struct AscribeModule(pub(crate) Module<'static>);

/// Reads a file of text or bitcode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ascribe_module_open(
    path: *const c_char,
    out: Option<&mut MaybeUninit<Box<AscribeModule>>>,
) -> Option<Box<AscribeError>> {
    deliver(out, || {
        // SAFETY: the caller passes a C string.
        let path = unsafe { read_bytes(path, "path") }?;
        Ok(Box::new(AscribeModule(Module::open(OsStr::from_bytes(path))?)))
    })
}

/// Parses `length` bytes of text or bitcode. `name` is for messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ascribe_module_parse(
    data: *const c_char,
    length: usize,
    name: *const c_char,
    out: Option<&mut MaybeUninit<Box<AscribeModule>>>,
) -> Option<Box<AscribeError>> {
    deliver(out, || {
        let data = required(NonNull::new(data.cast_mut()), "data")?;
        // SAFETY: the caller passes so many bytes, and a C string.
        let (bytes, name) =
            unsafe { (std::slice::from_raw_parts(data.as_ptr().cast(), length), read_bytes(name, "name")?) };
        Ok(Box::new(AscribeModule(Module::parse(bytes, &String::from_utf8_lossy(name))?)))
    })
}

/// Works in place on an `LLVMModuleRef` of a host that links LLVM 22 as a shared library. Until the result is freed,
/// nothing else may change the module or use its context on another thread. Edits erase values and blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ascribe_module_borrow(
    llvm_module: *mut c_void,
    name: *const c_char,
    out: Option<&mut MaybeUninit<Box<AscribeModule>>>,
) -> Option<Box<AscribeError>> {
    deliver(out, || {
        let raw = required(NonNull::new(llvm_module), "llvm_module")?;
        // SAFETY: the caller passes a C string, and promises above what `borrow_raw` asks for.
        let module = unsafe { Module::borrow_raw(raw, &String::from_utf8_lossy(read_bytes(name, "name")?)) }?;
        Ok(Box::new(AscribeModule(module)))
    })
}

/// Promotes stack slots to SSA values, as `--mem2reg` does.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_module_promote_allocas(module: Option<&mut AscribeModule>) -> Option<Box<AscribeError>> {
    guard(|| Ok(required(module, "module")?.0.promote_allocas()?))
}

/// Assumes that only `main` is called from outside, as `--whole-program` does.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_module_internalize(module: Option<&mut AscribeModule>) -> Option<Box<AscribeError>> {
    guard(|| Ok(required(module, "module")?.0.internalize()?))
}

/// Writes the module as text.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_module_to_text(
    module: Option<&AscribeModule>,
    out: Option<&mut MaybeUninit<AscribeBytes>>,
) -> Option<Box<AscribeError>> {
    deliver(out, || Ok(AscribeBytes::new(required(module, "module")?.0.to_text())))
}

/// Writes the module as bitcode.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_module_to_bitcode(
    module: Option<&AscribeModule>,
    out: Option<&mut MaybeUninit<AscribeBytes>>,
) -> Option<Box<AscribeError>> {
    deliver(out, || Ok(AscribeBytes::new(required(module, "module")?.0.to_bitcode())))
}

/// Frees a module, which may be null. A borrowed one stays with its host.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_module_free(module: Option<Box<AscribeModule>>) {
    release(module);
}
