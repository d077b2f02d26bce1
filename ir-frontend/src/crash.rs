//! Turns a crash inside LLVM into a message, for programs that own their process.

use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::{Error, llvm};

/// Linux leaves room for a stack of 128 MiB, whatever the limit was at the start.
const STACK_BYTES: u64 = 120 << 20;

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
        raise_stack_limit();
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

/// Whether the process was started with a signal ignored, as `nohup` does, so that no handler may end it.
#[doc(hidden)]
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// The limit on the address space, if there is one.
pub(crate) fn address_space_limit() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: the call only fills the structure.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
    Some(limit.rlim_cur).filter(|&bytes| bytes != libc::RLIM_INFINITY)
}

/// LLVM recurses over types and constants. The main thread's stack grows only as it is used.
fn raise_stack_limit() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls only read or fill the structure.
    unsafe {
        libc::getrlimit(libc::RLIMIT_STACK, &raw mut limit);
        limit.rlim_cur = limit.rlim_cur.max(STACK_BYTES.min(limit.rlim_max));
        libc::setrlimit(libc::RLIMIT_STACK, &raw const limit);
    }
}

extern "C" fn on_signal(_: c_int) {
    if std::io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM) {
        report(b"out of memory: the file needs more than the machine or `ulimit -v` allows, or is damaged");
    }
    report(b"LLVM crashed: the file is damaged, or nested too deeply for the stack, which `ulimit -s` can enlarge");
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
