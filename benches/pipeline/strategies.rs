//! `strategies/INPUT/ATTRIBUTES/STRATEGY`: grounding and solving a lowered module.

use std::cell::LazyCell;

use ascribe::Ascribe;
use ascribe::framework::{Settings, strategy};
use criterion::{BenchmarkId, Criterion};

use crate::inputs::Input;

fn attribute_sets() -> [(&'static str, Ascribe); 3] {
    let only = |names: &str| Ascribe::new().only(names.split(',')).unwrap();
    [
        ("values", only("liveness,potential-values,nonnull")),
        ("effects", only("nounwind,noreturn,nosync,nofree,norecurse,willreturn,memory")),
        ("all", Ascribe::new()),
    ]
}

pub fn measure(criterion: &mut Criterion, input: &Input) {
    let mut group = crate::group(criterion, format!("strategies/{}", input.name));
    let ir = LazyCell::new(|| input.read().lower());
    for (attributes, ascribe) in attribute_sets() {
        for strategy in strategy::built_in() {
            let mut settings = Settings::default();
            // Only this strategy gets all threads, so that the others compare by their order alone.
            settings.threads = if strategy.name() == "parallel" { 0 } else { 1 };
            settings.strategy = strategy;
            group.bench_function(BenchmarkId::new(attributes, settings.strategy.name()), |bencher| {
                let program = ascribe.program();
                let solve = |database: &mut _| program.solve(database, &settings).unwrap();
                bencher.iter_batched_ref(|| ascribe.database(&ir), solve, criterion::BatchSize::PerIteration);
            });
        }
    }
}
