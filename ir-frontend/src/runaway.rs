//! Stops LLVM's reader or writer where damaged input makes it loop or allocate without bound.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::crash;

/// How often LLVM is looked at. It can fill some tens of MiB in that time.
const INTERVAL: Duration = Duration::from_millis(20);

static IS_LIFTED: AtomicBool = AtomicBool::new(false);

/// From now on, [`exit_on_crash`](crate::exit_on_crash) puts no limit on the time and memory that LLVM may take. A
/// valid module can be far larger in memory, or as text, than in its file.
pub fn lift_watchdog() {
    IS_LIFTED.store(true, Ordering::Relaxed);
}

/// Watches the process until the result is dropped, if [`exit_on_crash`](crate::exit_on_crash) was called.
pub(crate) fn watch(input_bytes: usize) -> Option<Sender<()>> {
    if !crash::is_handled() || IS_LIFTED.load(Ordering::Relaxed) {
        return None;
    }
    // Real modules take a fraction of a second for each MiB, and about twenty times their size.
    let (start, mebibytes) = (Usage::now(), (input_bytes >> 20) as i64 + 1);
    let (seconds, memory) = (5 * mebibytes, 512 + 100 * mebibytes);
    let (guard, dropped) = mpsc::channel();
    let watch = move || {
        while dropped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            let now = Usage::now();
            if now.peak_mebibytes - start.peak_mebibytes > memory {
                stop(&format!("{memory} MiB of memory"));
            } else if now.seconds - start.seconds > seconds {
                stop(&format!("{seconds} s"));
            }
        }
    };
    std::thread::Builder::new().spawn(watch).ok().map(|_| guard)
}

fn stop(limit: &str) -> ! {
    let advice = "as it does on a damaged file; if this one is sound, pass --no-watchdog";
    crash::report(format!("LLVM took more than {limit}, {advice}").as_bytes())
}

/// Processor time, since a busy machine or a suspended job is no fault of the input.
struct Usage {
    seconds: i64,
    peak_mebibytes: i64,
}

impl Usage {
    fn now() -> Self {
        // SAFETY: all zeros is a valid `rusage`, and the call only fills it.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &raw mut usage);
            usage
        };
        Self { seconds: usage.ru_utime.tv_sec + usage.ru_stime.tv_sec, peak_mebibytes: usage.ru_maxrss >> 10 }
    }
}
