//! Exceptions, and work that runs without the interpreter lock.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ascribe::ir;
use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

create_exception!(ascribe, Error, PyException, "The base of Ascribe's errors.");
create_exception!(ascribe, NoLlvmError, Error, "LLVM 22 cannot be loaded. The message says what to install.");
create_exception!(ascribe, InputError, Error, "The input cannot be read, or is not valid IR.");
create_exception!(ascribe, UnknownNameError, Error, "No attribute, strategy, function or position has that name.");
create_exception!(ascribe, InternalError, Error, "A fault in Ascribe.");

/// A failure on its way to Python.
pub struct Failure(PyErr);

pub type Outcome<T> = Result<T, Failure>;

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<ascribe::Error> for Failure {
    fn from(error: ascribe::Error) -> Self {
        let message = error.to_string();
        Self(match error {
            ascribe::Error::UnknownName { .. } => UnknownNameError::new_err(message),
            ascribe::Error::Ir(ir::Error::NoLlvm(_)) => NoLlvmError::new_err(message),
            ascribe::Error::Ir(
                ir::Error::Read { .. }
                | ir::Error::TooLarge { .. }
                | ir::Error::Parse { .. }
                | ir::Error::Invalid { .. }
                | ir::Error::NoMain { .. },
            ) => InputError::new_err(message),
            _ => InternalError::new_err(message),
        })
    }
}

impl From<ir::Error> for Failure {
    fn from(error: ir::Error) -> Self {
        ascribe::Error::from(error).into()
    }
}

/// Lets other Python threads run meanwhile. A panic becomes an exception that `except Exception` catches.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Outcome<T> + Send) -> Outcome<T> {
    py.detach(|| {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let said = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
            Err(InternalError::new_err(format!("internal error: {}", said.unwrap_or("a panic"))).into())
        })
    })
}
