//! Loads the shared library at run time, since a link argument would not reach a dependent crate's binary.

use std::env;
use std::error::Error as _;
use std::ffi::{CStr, OsString};
use std::sync::OnceLock;

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};

use super::api::Api;
use crate::Error;

/// Function pointers only: everything that changes belongs to a module's own context.
static LOADED: OnceLock<Result<(Api, Library), String>> = OnceLock::new();

pub fn load() -> Result<(), Error> {
    LOADED.get_or_init(find).as_ref().map(drop).map_err(|tried| match crate::crash::address_space_limit() {
        Some(bytes) => Error::NoLlvm(format!(
            "{tried}\nThe address space is limited to {} MiB (`ulimit -v`), which may be too little memory for it",
            bytes >> 20
        )),
        None => Error::NoLlvm(tried.clone()),
    })
}

/// Succeeds only if the LLVM in use is the one that the process is linked to.
pub fn load_from_host() -> Result<(), Error> {
    bind(Library::this()).map_err(|_| Error::NoLlvm("the host is not linked to its shared library".to_owned()))?;
    load()
}

#[inline]
pub(super) fn api() -> &'static Api {
    match LOADED.get() {
        Some(Ok((api, _))) => api,
        _ => unreachable!("no module exists before LLVM is loaded"),
    }
}

/// A function without parameters or result whose name depends on the machine.
pub fn symbol(name: &CStr) -> Option<extern "C" fn()> {
    let (_, library) = LOADED.get()?.as_ref().ok()?;
    // SAFETY: callers name only the `LLVMInitialize…` functions, which have this type.
    unsafe { library.get(name.to_bytes_with_nul()) }.ok().map(|function| *function)
}

fn find() -> Result<(Api, Library), String> {
    // A host that is linked to LLVM 22 hands over modules that only that copy may touch.
    if let Ok(loaded) = bind(Library::this()) {
        return Ok(loaded);
    }
    let defaults = [env!("ASCRIBE_TOOLCHAIN_LLVM"), "libLLVM.so.22.1", "libLLVM-22.so"];
    let candidates = match env::var_os("ASCRIBE_LLVM").filter(|chosen| !chosen.is_empty()) {
        Some(chosen) => vec![chosen],
        None => defaults.into_iter().filter(|name| !name.is_empty()).map(OsString::from).collect(),
    };
    let mut failures = Vec::new();
    for path in candidates {
        // SAFETY: loading runs the library's initialisers, which in LLVM only register options.
        let opened = unsafe { Library::open(Some(&path), RTLD_LAZY | RTLD_LOCAL) };
        match opened.map(bind) {
            Ok(Ok(loaded)) => return Ok(loaded),
            Ok(Err(cause)) => failures.push(format!("{} {cause}", path.display())),
            // The loader's own message names the file.
            Err(error) => failures.push(error.source().unwrap_or(&error).to_string()),
        }
    }
    Err(failures.join("; "))
}

fn bind(library: Library) -> Result<(Api, Library), String> {
    type GetVersion = extern "C" fn(&mut u32, &mut u32, &mut u32);
    // SAFETY: the function has had this type in every LLVM that has it.
    let version = unsafe { library.get::<GetVersion>(b"LLVMGetVersion\0") }.map_err(|_| "is not a recent LLVM")?;
    let mut major = 0;
    version(&mut major, &mut 0, &mut 0);
    if major != 22 {
        return Err(format!("is LLVM {major}"));
    }
    Ok((Api::bind(&library)?, library))
}
