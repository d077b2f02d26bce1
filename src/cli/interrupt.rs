//! Puts off the signals that end a process, while it has a temporary file.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::{flag, low_level};

static ENDS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Runs `work` to its end. A signal that arrives meanwhile takes effect afterwards.
pub(super) fn put_off(work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let caught = Arc::new(AtomicUsize::new(0));
    ENDS_AT_ONCE.store(false, Ordering::SeqCst);
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !ascribe_ir::is_ignored(signal)) {
        flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
        flag::register_conditional_default(signal, Arc::clone(&ENDS_AT_ONCE))?;
    }
    // With a handler, a write past `ulimit -f` fails as it does on a full disk.
    flag::register(SIGXFSZ, Arc::default())?;
    let outcome = work();
    ENDS_AT_ONCE.store(true, Ordering::SeqCst);
    match caught.load(Ordering::SeqCst) {
        0 => outcome,
        signal => low_level::emulate_default_handler(signal as c_int),
    }
}
