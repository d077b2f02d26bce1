//! Errors, and the guard that keeps panics from reaching C.

use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ascribe::{Error, ir};

use crate::text::c_string;

/// What kind of thing went wrong. Later versions may add kinds.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AscribeErrorKind {
    /// A null pointer, an unknown name or a bad value.
    Usage = 1,
    /// LLVM 22 cannot be loaded.
    NoLlvm = 2,
    /// The input cannot be read, or is not valid IR.
    Input = 3,
    /// A fault in Ascribe. A module that was being changed may only be freed.
    Internal = 4,
}

/// A failure.
pub struct AscribeError {
    kind: AscribeErrorKind,
    message: CString,
}

pub(crate) type Outcome<T = ()> = Result<T, AscribeError>;

impl AscribeError {
    pub(crate) fn usage(message: impl Display) -> Self {
        Self { kind: AscribeErrorKind::Usage, message: c_string(message) }
    }
}

impl From<Error> for AscribeError {
    fn from(error: Error) -> Self {
        let kind = match &error {
            Error::UnknownName { .. } => AscribeErrorKind::Usage,
            Error::Ir(ir::Error::NoLlvm(_)) => AscribeErrorKind::NoLlvm,
            Error::Ir(
                ir::Error::Read { .. }
                | ir::Error::TooLarge { .. }
                | ir::Error::Parse { .. }
                | ir::Error::Invalid { .. }
                | ir::Error::NoMain { .. },
            ) => AscribeErrorKind::Input,
            _ => AscribeErrorKind::Internal,
        };
        Self { kind, message: c_string(error) }
    }
}

impl From<ir::Error> for AscribeError {
    fn from(error: ir::Error) -> Self {
        Error::from(error).into()
    }
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> Option<Box<AscribeError>> {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let said = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        let message = c_string(format_args!("internal error: {}", said.unwrap_or("a panic")));
        Err(AscribeError { kind: AscribeErrorKind::Internal, message })
    });
    outcome.err().map(Box::new)
}

/// As [`guard`], for a function with an out-parameter.
pub(crate) fn deliver<T>(
    out: Option<&mut MaybeUninit<T>>,
    body: impl FnOnce() -> Outcome<T>,
) -> Option<Box<AscribeError>> {
    guard(|| {
        required(out, "out")?.write(body()?);
        Ok(())
    })
}

pub(crate) fn required<T>(pointer: Option<T>, parameter: &str) -> Outcome<T> {
    pointer.ok_or_else(|| AscribeError::usage(format_args!("`{parameter}` is null")))
}

/// Drops what C gives back. A panic then has no one to be reported to.
pub(crate) fn release<T>(owned: T) {
    _ = catch_unwind(AssertUnwindSafe(|| drop(owned)));
}

/// The kind of an error.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_error_kind(error: &AscribeError) -> AscribeErrorKind {
    error.kind
}

/// The message of an error, which lasts as long as the error.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_error_message(error: &AscribeError) -> *const c_char {
    error.message.as_ptr()
}

/// Frees an error, which may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ascribe_error_free(error: Option<Box<AscribeError>>) {
    release(error);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_internal_error() {
        let error = guard(|| panic!("cell {} is lost", std::hint::black_box(7))).unwrap();
        assert_eq!((error.kind, &*error.message), (AscribeErrorKind::Internal, c"internal error: cell 7 is lost"));
    }
}
