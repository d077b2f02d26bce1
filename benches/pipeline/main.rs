//! Benchmarks of each stage, each strategy, and LLVM's own passes beside them.
//!
//! `cargo bench --bench pipeline -- FILTER` runs those whose id matches. `ASCRIBE_BENCH_MODULES` adds modules, in a list
//! like `PATH`.

mod inputs;
mod peers;
mod stages;
mod strategies;

use std::time::Duration;

use ascribe::Ascribe;
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};

/// As in the command line.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let (real, shapes) = (inputs::real(), inputs::shapes());
    for input in &real {
        stages::measure(&mut criterion, input);
    }
    for input in real.iter().chain(&shapes) {
        peers::measure(&mut criterion, input);
        strategies::measure(&mut criterion, input);
    }
    criterion.final_summary();
}

/// One iteration takes milliseconds or more, so every sample has the same few.
fn group(criterion: &mut Criterion, name: String) -> BenchmarkGroup<'_, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group
}

/// On one thread, as LLVM's passes are, and so that the stages add up.
fn serial() -> Ascribe {
    Ascribe::new().threads(1)
}
