//! Has the kernel map the heap ahead of need.
//!
//! An eighth of a run is page faults, and LLVM reads on one core. So another takes the faults meanwhile, on memory that
//! it then frees for the run. Too much would raise the peak, so it stops at a low estimate, or when reading ends.

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;
use std::thread;

const PIECE: usize = 1 << 20;
/// The heap that a run needs for each byte of a module that is all code.
const PER_BYTE_OF_BITCODE: usize = 64;
const PER_BYTE_OF_TEXT: usize = 10;
/// The allocator's part-filled pages come to about this much, and would only count in full for being touched.
const LEFT_COLD: usize = 10 << 20;
const MOST: usize = 128 << 20;

/// Runs `read` while the heap is mapped for the module in this file.
pub(super) fn warming<T>(input: &Path, read: impl FnOnce() -> T) -> T {
    let is_bitcode = input.extension().is_some_and(|extension| extension == "bc");
    let (bytes, reading) = (input.metadata().map_or(0, |file| file.len() as usize), Arc::new(()));
    let needed = bytes.saturating_mul(if is_bitcode { PER_BYTE_OF_BITCODE } else { PER_BYTE_OF_TEXT });
    let estimate = needed.saturating_sub(LEFT_COLD).min(MOST);
    let is_reading = Arc::downgrade(&reading);
    let touch = move || {
        // All are taken before any is freed, or the allocator would hand out the same one again.
        let pieces: Vec<Vec<u8>> = (0..estimate / PIECE).map(|_| Vec::with_capacity(PIECE)).collect();
        // The first go back at once, for the file's bytes. Taken elsewhere, those would lead the heap away from these.
        for mut piece in pieces.into_iter().skip(bytes / PIECE + 2).take_while(|_| is_reading.strong_count() > 0) {
            piece.resize(PIECE, 1);
            black_box(&piece);
        }
    };
    // Without the thread, the run takes its own faults.
    _ = (estimate >= PIECE).then(|| thread::Builder::new().spawn(touch));
    read()
}
