//! LLVM's C API, private to this crate.
//!
//! Handles are plain pointers. Code that uses them keeps two rules, on which every `unsafe` block here rests: a handle
//! is not used after its object is erased or its [`Module`](crate::Module) is dropped, and a function gets the kind of
//! value that its header asks for.

mod api;
pub mod codes;
mod load;
mod walk;

use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;

pub use api::*;
pub use load::{load, load_from_host, symbol};
pub use walk::*;

macro_rules! handles {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub NonNull<c_void>);
    )*};
}
handles!(Context Module Type Value BasicBlock Builder Use Attribute Metadata MemoryBuffer TargetData Comdat);
handles!(NamedMDNode OperandBundle DiagnosticInfo Error PassBuilderOptions Target TargetMachine ValueMetadataEntry);
handles!(DbgRecord DIBuilder);

/// The empty name, for new instructions.
pub const UNNAMED: *const c_char = c"".as_ptr();

/// Copies what a getter returns, given where to put the length.
pub fn bytes<N: Default + TryInto<usize>>(getter: impl FnOnce(*mut N) -> *const c_char) -> Vec<u8> {
    let mut len = N::default();
    let start = getter(&raw mut len);
    copy(start, len.try_into().unwrap_or(0))
}

fn copy(start: *const c_char, len: usize) -> Vec<u8> {
    // SAFETY: LLVM returned this pointer with this length, and nothing has changed since.
    if start.is_null() { Vec::new() } else { unsafe { std::slice::from_raw_parts(start.cast(), len) }.to_vec() }
}

/// Copies a string that LLVM keeps.
pub fn c_bytes(string: *const c_char) -> Vec<u8> {
    // SAFETY: LLVM's strings end in a zero.
    if string.is_null() { Vec::new() } else { unsafe { CStr::from_ptr(string) }.to_bytes().to_vec() }
}

/// Copies and frees a string that LLVM handed over.
pub fn take_bytes(message: *mut c_char) -> Vec<u8> {
    let copied = c_bytes(message);
    dispose_message(message);
    copied
}

/// As [`take_bytes`], for people to read.
pub fn take_message(message: *mut c_char) -> String {
    String::from_utf8_lossy(&take_bytes(message)).trim_end().to_owned()
}

/// Copies and frees a buffer.
pub fn take_buffer(buffer: MemoryBuffer) -> Vec<u8> {
    let copied = copy(buffer_start(buffer), buffer_size(buffer));
    dispose_buffer(buffer);
    copied
}

/// The items that `fill` writes into an array of `len`.
pub fn list<T: Clone>(len: u32, fill: impl FnOnce(*mut Option<T>)) -> impl Iterator<Item = T> {
    let mut items: smallvec::SmallVec<[Option<T>; 8]> = smallvec::smallvec![None; len as usize];
    if len > 0 {
        fill(items.as_mut_ptr());
    }
    items.into_iter().flatten()
}

/// The indices of an `insertvalue` or an `extractvalue`.
pub fn path(instruction: Value) -> Vec<u32> {
    // SAFETY: the instruction holds this many indices, and at least one.
    unsafe { std::slice::from_raw_parts(indices(instruction), index_count(instruction) as usize) }.to_vec()
}
