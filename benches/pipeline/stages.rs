//! `stages/INPUT/STAGE[/STRATEGY]`: the steps of `ascribe opt`, with everything switched on.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion};

use crate::inputs::Input;

const STAGES: [&str; 8] = ["lower", "ground", "solve", "manifest", "apply", "jump-threading", "phi-folding", "verify"];

pub fn measure(criterion: &mut Criterion, input: &Input) {
    let mut group = crate::group(criterion, format!("stages/{}", input.name));
    group.bench_function("read", |bencher| bencher.iter_with_large_drop(|| input.read()));
    for stage in STAGES {
        for strategy in ["worklist", "seminaive"] {
            let ascribe = crate::serial().strategy(strategy).unwrap();
            // A stage needs those before it, so all run and the pipeline's own clock tells them apart.
            let once = |_| Duration::from_secs_f64(ascribe.optimize(&mut input.read()).unwrap().seconds[stage]);
            group.bench_function(BenchmarkId::new(stage, strategy), |bencher| {
                bencher.iter_custom(|iterations| (0..iterations).map(once).sum());
            });
        }
    }
    group.bench_function("write", |bencher| {
        let module = input.read();
        bencher.iter(|| module.to_bitcode());
    });
}
