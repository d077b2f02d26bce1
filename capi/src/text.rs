//! Strings and bytes, to and from C.

use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::ptr;

use crate::error::{AscribeError, Outcome, required};

/// Bytes for the caller to free. A zero follows them, so text is a C string too.
#[repr(C)]
pub struct AscribeBytes {
    /// The first byte.
    pub data: *mut c_char,
    /// How many there are, without the zero.
    pub length: usize,
}

impl AscribeBytes {
    pub(crate) fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let mut bytes = bytes.into();
        bytes.push(0);
        Self { length: bytes.len() - 1, data: Box::into_raw(bytes.into_boxed_slice()).cast() }
    }
}

/// Frees bytes that Ascribe gave out. Their `data` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ascribe_bytes_free(bytes: AscribeBytes) {
    if !bytes.data.is_null() {
        // SAFETY: `AscribeBytes::new` made them from a box of this length.
        drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(bytes.data, bytes.length + 1)) });
    }
}

/// Names in IR may hold zeros, which are spelled as LLVM does.
pub(crate) fn c_string(text: impl Display) -> CString {
    CString::new(text.to_string().replace('\0', "\\00")).unwrap_or_default()
}

/// # Safety
/// `text` is null, or a C string that lasts for `'a`.
pub(crate) unsafe fn read_bytes<'a>(text: *const c_char, parameter: &str) -> Outcome<&'a [u8]> {
    // SAFETY: it is not null, so the caller vouches for it.
    required((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes()), parameter)
}

/// # Safety
/// As for [`read_bytes`].
pub(crate) unsafe fn read_str<'a>(text: *const c_char, parameter: &str) -> Outcome<&'a str> {
    // SAFETY: the contracts are the same.
    let bytes = unsafe { read_bytes(text, parameter) }?;
    str::from_utf8(bytes).map_err(|_| AscribeError::usage(format_args!("`{parameter}` is not UTF-8")))
}
