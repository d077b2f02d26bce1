//! Turns a crash inside LLVM into a message, for programs that own their process.

use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::{Error, llvm};

static MESSAGE: AtomicPtr<String> = AtomicPtr::new(std::ptr::null_mut());

/// From now on, a fatal error or a crash prints `message` to standard error and exits with status 1. So does reading
/// or writing a module that takes far more time or memory than its size accounts for. A later call replaces the message.
///
/// LLVM's bitcode reader trusts its input in places, and aborts, faults or loops on some damaged files. This installs
/// process-wide signal handlers, so it is for a command line; a library should read untrusted bitcode in a child.
pub fn exit_on_crash(message: String) -> Result<(), Error> {
    llvm::load()?;
    // Leaked, since a handler on another thread may be reading the one before.
    if MESSAGE.swap(Box::into_raw(Box::new(message)), Ordering::AcqRel).is_null() {
        llvm::install_fatal_error_handler(on_fatal_error);
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGTRAP, libc::SIGFPE, libc::SIGABRT] {
            // SAFETY: all zeros is a valid `sigaction`, and the handler makes only async-signal-safe calls.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                action.sa_sigaction = on_signal as extern "C" fn(c_int) as usize;
                // The runtime's alternate stack lets the handler run after an overflow.
                action.sa_flags = libc::SA_ONSTACK;
                libc::sigaction(signal, &raw const action, std::ptr::null_mut());
            }
        }
    }
    Ok(())
}

pub(crate) fn is_handled() -> bool {
    !MESSAGE.load(Ordering::Acquire).is_null()
}

extern "C" fn on_signal(_: c_int) {
    report(b"LLVM crashed");
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a string that ends in a zero.
    report(unsafe { CStr::from_ptr(reason) }.to_bytes());
}

pub(crate) fn report(reason: &[u8]) -> ! {
    // SAFETY: a message is stored before any caller can run, and is never freed; `write` and `_exit` are
    // async-signal-safe.
    unsafe {
        let message = &*MESSAGE.load(Ordering::Acquire);
        for part in [message.as_bytes(), b" (", reason.trim_ascii_end(), b")\n"] {
            libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len());
        }
        libc::_exit(1)
    }
}
