//! What the system says of this process's time and memory. It needs no particular allocator.

use std::time::Instant;

use cpu_time::ProcessTime;

use crate::report::compare::Usage;

/// Does some work, and says what it took.
pub(super) fn of<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    let earlier_peak = status("VmHWM:");
    // Makes the peak start again from what is resident now.
    _ = std::fs::write("/proc/self/clear_refs", "5");
    let (heap, processor, started) = (status("RssAnon:"), ProcessTime::try_now(), Instant::now());
    let result = work();
    let seconds = started.elapsed().as_secs_f64();
    let cpu_seconds = processor.and_then(|start| start.try_elapsed()).ok().map(|time| time.as_secs_f64());
    let peak = status("VmHWM:");
    // The pages of code that the work has touched are resident too.
    let added = || Some(peak?.saturating_sub(status("RssFile:")? + heap?));
    (result, Usage { seconds, cpu_seconds, heap_bytes: added(), peak_bytes: peak.max(earlier_peak) })
}

/// The resident memory that no file backs; zero where the system does not say.
pub(super) fn heap_bytes() -> usize {
    status("RssAnon:").unwrap_or(0) as usize
}

fn status(field: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}
